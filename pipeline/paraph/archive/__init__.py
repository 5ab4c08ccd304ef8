"""What items exist, and their pixels: folders, manifests, cash letters and decoding."""
