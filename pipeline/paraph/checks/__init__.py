"""From an item's scores to its verdict. Each check is a pure function in a file of its own."""
