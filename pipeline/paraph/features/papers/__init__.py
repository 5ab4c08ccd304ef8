"""The published methods' features."""
