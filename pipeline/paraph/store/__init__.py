"""The workspace format: Zarr features and models, Parquet tables, and the commit log."""
