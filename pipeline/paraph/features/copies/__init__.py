"""Whether two signatures are the same writing."""
