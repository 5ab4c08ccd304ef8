"""The stages that write a report of verdicts."""
