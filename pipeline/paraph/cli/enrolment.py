"""The commands that change writers' references or models."""

from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show


@click.command()
@options.workspace
@click.argument("references")
@options.method
@options.budget
@click.option(
    "--replace", is_flag=True, help="The listed writers lose the references and mandates not listed."
)
@click.option(
    "--dispute-days", default=90, show_default=True, metavar="N", help="Younger cheques are not used."
)
@click.option("--account-pattern", metavar="REGEX", help="Its groups are the account in an On-Us field.")
@options.report_place
@options.refind
@options.search
@options.spelling
@options.cluster
def enrol(as_json: bool, **given: Any) -> None:
    """Add or update writers, making the workspace if there is none.

    REFERENCES is a folder with a sub-folder for each writer, a CSV or Parquet manifest, or cash letter files.
    Paid cheques and signature cards that name only their account are sorted into its signatories' hands.
    The workspace remembers the method (at first: fused), the budget and the account pattern.
    """
    show(paraph.enrol(**given), as_json)


@click.command()
@options.workspace
@click.argument("changes", metavar="FILE")
@options.spelling
@options.cluster
def accounts(as_json: bool, **given: Any) -> None:
    """Change mandates or close accounts from a table, without images."""
    show(paraph.accounts(**given), as_json)


@click.command()
@options.workspace
@options.dates
@options.cluster
def calibrate(as_json: bool, **given: Any) -> None:
    """Make the review budget true on the stored items, in a new model version."""
    show(paraph.calibrate(**given), as_json)


@click.command()
@options.workspace
@options.method
@options.budget
@options.cluster
def refit(as_json: bool, **given: Any) -> None:
    """Fit the cohort and calibration anew, and retrain every writer."""
    show(paraph.refit(**given), as_json)
