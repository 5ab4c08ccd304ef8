"""The Dask graphs: list, extract, train, judge and report."""
