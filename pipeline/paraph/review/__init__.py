"""What analysts give back: decisions on items, and approvals of stamps."""
