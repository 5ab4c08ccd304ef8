"""The commands by which decisions go in and come out."""

from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show


@click.command()
@options.workspace
@click.argument("decisions", metavar="FILE.csv...", nargs=-1, required=True)
@click.option("--record-only", is_flag=True, help="Leave the learning to the next scan.")
@options.text_file
@options.cluster
def feedback(as_json: bool, **given: Any) -> None:
    """Record analysts' decisions, and learn from the genuine and the forged items.

    Recording needs no cluster and waits for no enrolment. A cluster is used only to retrain writers.
    """
    show(paraph.feedback(**given), as_json)
