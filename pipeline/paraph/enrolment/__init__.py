"""From references to published models."""
