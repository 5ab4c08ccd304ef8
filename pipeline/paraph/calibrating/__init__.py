"""Making the review budget true on a bank's own stored items."""
