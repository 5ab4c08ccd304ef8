"""The evidence on how the review went: its figures and its page."""
