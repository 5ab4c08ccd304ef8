"""The Dask machinery: the cluster, the map, the shuffle and the decoder's process."""
