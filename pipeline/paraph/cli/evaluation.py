"""The command that measures methods on labelled data."""

import json
from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show
from paraph.methods.registry import METHODS
from paraph.verdicts import DEFAULT_BUDGET


@click.command()
@click.argument("sets", metavar="SET_FOLDER...", nargs=-1, required=True)
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(list(METHODS)),
    help="Repeat it to compare several.",
)
@options.parameters
@click.option(
    "--sweep",
    multiple=True,
    type=(str, json.loads),
    metavar="NAME [VALUE,...]",
    help="Try each of these values of a parameter. Repeat it for every combination.",
)
@click.option("--references", default=10, show_default=True, metavar="N", help="Each writer's first N.")
@click.option("--writers", type=int, metavar="N", help="Only the first N writers.")
@click.option(
    "--protocol",
    type=click.Choice(["fixed", "rotation"]),
    default="fixed",
    help="With rotation, each third of the genuine signatures is tested on the other two.",
)
@click.option(
    "--budget",
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="PERCENT",
    help="Genuine items that may be referred.",
)
@click.option("--identify/--no-identify", default=True, help="Also rank all writers for each genuine item.")
@click.option("--workspace", metavar="URL", help="Keep features and models here, for the next evaluation.")
@options.report_place
@options.cluster
def evaluate(as_json: bool, sweep: tuple[tuple[str, Any], ...], **given: Any) -> None:
    """Measure error rates on labelled data.

    A SET_FOLDER holds references.csv (path, writer) and questioned.csv (path, writer, truth). A truth is
    genuine, skilled, random, unsigned or unlabelled. Several sets are pooled.
    """
    show(paraph.evaluate(sweep=dict(sweep), **given), as_json)
