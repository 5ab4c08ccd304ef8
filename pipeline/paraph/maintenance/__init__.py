"""Keeping a workspace in order: status, removal, compaction and repair."""
