"""The commands that inspect a workspace and keep it in order."""

from typing import Any

import click

import paraph
from paraph.cli import options
from paraph.cli.output import show
from paraph.errors import ParaphError


@click.command()
@options.workspace
@click.option("--verify", is_flag=True, help="Check every stored file against its checksum.")
@options.cluster
def status(as_json: bool, **given: Any) -> None:
    """Show writers, items, runs and sizes."""
    found = paraph.status(**given)
    show(found, as_json)
    if found.damage:
        raise ParaphError("The workspace is damaged. `paraph repair` makes files again from the archive.")


@click.command()
@options.workspace
@click.option("--report", metavar="URL", help="Also write writers.csv and writers.parquet into this folder.")
@options.output
def writers(as_json: bool, **given: Any) -> None:
    """List the writers and their references, the worst protected first."""
    show(paraph.writers(**given), as_json)


@click.command()
@options.workspace
@click.option("--approve", multiple=True, metavar="ACCOUNT", help="Never call this account's items copied.")
@click.option("--revoke", multiple=True, metavar="ACCOUNT", help="End an approval.")
@options.cluster
def stamps(as_json: bool, **given: Any) -> None:
    """List, approve or revoke the accounts that sign with a stamp."""
    show(paraph.stamps(**given), as_json)


@click.command()
@options.workspace
@click.option("--writer", metavar="ID", help="Erase this writer's references, models and items.")
@click.option(
    "--account", metavar="[ROUTING:]ACCOUNT", help="Erase this account, and those who sign on no other."
)
@click.option("--refit", is_flag=True, help="Also make anew the averages that the writers went into.")
@options.day("--before", "Erase the items dated before this day.")
@click.option("--yes/--dry-run", help="Erase, or only say what would go. [default: dry run]")
@options.cluster
def remove(as_json: bool, yes: bool, **given: Any) -> None:
    """Erase a writer, an account or old items. It is a dry run without --yes."""
    show(paraph.remove(dry_run=not yes, **given), as_json)


@click.command()
@options.workspace
@options.cluster
def compact(as_json: bool, **given: Any) -> None:
    """Merge small segments and delete leftovers. Scans may run meanwhile."""
    show(paraph.compact(**given), as_json)


@click.command()
@options.workspace
@options.cluster
def repair(as_json: bool, **given: Any) -> None:
    """Make damaged or missing files again from the archive."""
    show(paraph.repair(**given), as_json)
