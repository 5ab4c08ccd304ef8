"""The command line: a thin layer on the API, which it imports only when a verb runs."""

from paraph.cli.main import main

__all__ = ["main"]
