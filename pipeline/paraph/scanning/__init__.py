"""From items to verdicts and their report."""
