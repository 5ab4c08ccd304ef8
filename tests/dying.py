"""Runs the command line, and kills it at the Nth moment that it is about to create a commit or summary."""

import itertools
import os
import signal
import sys

from paraph.cli import main
from paraph.places import Place

fatal, moments, create = int(sys.argv.pop(1)), itertools.count(1), Place.create


def pass_a_moment():
    if next(moments) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def create_or_die(place, data):
    if place.name.endswith(".json"):
        pass_a_moment()
    return create(place, data)


Place.create = create_or_die
main()
