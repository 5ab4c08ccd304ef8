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


@click.command()
@options.workspace
@options.report_place
@options.runs
@options.dates
@click.option(
    "--unreviewed",
    multiple=True,
    callback=lambda context, option, given: options.by_amount(given) or None,
    metavar="[AMOUNT=]ACTION",
    help="pay, return or hold the referred items that have no decision. Repeat it for bands of amounts. "
    "[default: hold]",
)
@options.cluster
def outcomes(as_json: bool, **given: Any) -> None:
    """Write what is to happen to each item, and the evidence on the review.

    outcomes.csv has each item's verdict, decision and action. index.html shows what the review found.
    """
    show(paraph.outcomes(**given), as_json)


@click.command()
@options.workspace
@click.option("--item", required=True, metavar="ID", help="The item, as results.csv calls it.")
@options.output
def history(as_json: bool, **given: Any) -> None:
    """Show every verdict, report and decision of one item, in order."""
    show(paraph.history(**given), as_json)
