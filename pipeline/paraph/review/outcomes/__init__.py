"""What is to happen to each item, and the evidence on how the review went."""
