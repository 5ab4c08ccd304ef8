"""From features to per-writer models to calibrated scores."""
