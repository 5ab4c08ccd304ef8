"""The verbs. Each checks its input, runs the stages and returns data."""
