"""Archives that are folders of files."""
