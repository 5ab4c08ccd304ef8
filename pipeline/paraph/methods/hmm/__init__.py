"""Banded hidden Markov models, which several methods use."""
