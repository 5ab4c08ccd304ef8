"""A generator of pages with known signatures, which is all that the networks learn from."""
