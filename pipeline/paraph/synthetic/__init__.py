"""Seeded synthetic writers, cheques and archives, for the demo, the cohort, tests and benchmarks."""
