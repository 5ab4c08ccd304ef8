"""The commands that write a report of verdicts."""

from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show
from paraph.verdicts import Verdict


@click.command()
@click.argument("folder", default="paraph-demo")
@options.cluster
def demo(as_json: bool, **given: Any) -> None:
    """Make a small synthetic archive, enrol it and scan it."""
    show(paraph.demo(**given), as_json)


@click.command()
@options.workspace
@click.argument("archive")
@options.report
@options.budget
@options.dates
@click.option("--sample", type=float, metavar="PERCENT", help="Only this share of the items.")
@options.refind
@options.search
@options.spelling
@options.cluster
def scan(as_json: bool, **given: Any) -> None:
    """Check the items that are new or changed.

    ARCHIVE is a folder with a sub-folder for each writer, a CSV or Parquet manifest, or cash letter files.
    The report holds every verdict on its items that no finished report holds yet, so an interrupted scan is
    resumed by running it again.
    """
    show(paraph.scan(**given), as_json)


@click.command()
@options.workspace
@options.report
@options.writers
@options.dates
@options.model_version
@options.method
@options.budget
@options.cluster
def rescore(as_json: bool, **given: Any) -> None:
    """Judge stored items again, without the archive.

    The report shows which verdicts changed. A method or budget given here holds for this run only.
    """
    show(paraph.rescore(**given), as_json)


@click.command()
@options.workspace
@options.report
@click.option("--item", "items", multiple=True, metavar="ID", help="Only this item. Repeatable.")
@options.writers
@click.option("--account", "accounts", multiple=True, metavar="NUMBER", help="Only this account. Repeatable.")
@click.option("--serial", "serials", multiple=True, metavar="NUMBER", help="Only this serial. Repeatable.")
@click.option(
    "--verdict",
    "verdicts",
    multiple=True,
    type=click.Choice(list(map(str, Verdict))),
    help="Only this verdict.",
)
@options.runs
@options.dates
@options.cluster
def report(as_json: bool, **given: Any) -> None:
    """Report the current verdicts of stored items, matches included."""
    show(paraph.report(**given), as_json)


@click.command()
@click.argument("workflow", metavar="WORKFLOW.toml")
@options.day("--today", "The date that placeholders count from, to make up for a missed night.")
@options.cluster
def run(as_json: bool, **given: Any) -> None:
    """Run the steps of a workflow file, for schedulers."""
    show(paraph.run(**given), as_json)
