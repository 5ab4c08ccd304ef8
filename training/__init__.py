"""The recipe for the finder's weights: generated pages, two networks, and their training."""
