"""ZIP, tar and compressed files."""
