"""Several verbs in a row: workflow files, and the demo."""
