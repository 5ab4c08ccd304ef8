"""A workspace's features and verdicts, for xarray and pandas."""
