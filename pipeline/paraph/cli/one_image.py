"""The commands that look at one image."""

import gc
from decimal import Decimal
from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show

#: These commands spend most of their time on imports, which make many objects and no garbage.
_OBJECTS_A_COLLECTION = 100_000


def _amount(text: str) -> Decimal:
    from paraph.archive.manifests.spelling import read_amount

    return read_amount(text, ".")


@click.command()
@options.workspace
@click.option("--writer", metavar="ID", help="The claimed writer.")
@click.option("--account", metavar="NUMBER", help="The claimed account, if no writer is named.")
@click.option("--routing", metavar="NUMBER", help="The account's routing number.")
@click.option("--serial", metavar="NUMBER", help="The cheque's serial number.")
@click.option("--amount", type=_amount, metavar="AMOUNT", help="The cheque's amount.")
@options.day("--date", "The cheque's date.")
@click.option("--explain", metavar="FILE.png", help="Draw each step of finding the signature.")
@options.one_image
@options.budget
@options.output
def verify(as_json: bool, **given: Any) -> None:
    """Judge one image at once, without a cluster. Nothing is stored."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    show(paraph.verify(**given), as_json)


@click.command()
@options.workspace
@click.option(
    "--top", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="How many candidates."
)
@options.one_image
@options.output
def identify(as_json: bool, **given: Any) -> None:
    """Rank the writers who may have signed one image."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    show(paraph.identify(**given), as_json)
