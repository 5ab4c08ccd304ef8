"""The four published methods."""
