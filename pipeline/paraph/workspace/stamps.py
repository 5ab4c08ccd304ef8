"""Signatories who sign with a stamp, and whose signatures are therefore never called copied."""

from paraph.archive.accounts import routing_key, same_bank
from paraph.errors import ParaphError
from paraph.store.keys import account_key, digest, writer_key
from paraph.store.store import Store
from paraph.store.tables import MANDATES, Mandate
from paraph.store.versions import Settings


def stamp_fact(mandate: Mandate) -> str:
    return f"stamp/{digest(mandate.account, mandate.routing, mandate.writer)}"


def mandates_named(store: Store, name: str) -> list[Mandate]:
    """Those of the writer with this identifier or else of this account, which may be `ROUTING:ACCOUNT`."""
    if rows := _in_force(store, writer_key(name)):
        return rows
    routing, _, account = name.rpartition(":")
    rows = _in_force(store, account_key(Settings.of(store.snapshot).accounts.key(account) or ""))
    rows = [row for row in rows if same_bank(row.routing, routing_key(routing))]
    rows = [row for row in rows if not row.implied] or rows
    if not rows:
        raise ParaphError(f"No account or writer {name!r} is enrolled.")
    if len({row.writer if row.implied else row.routing for row in rows} - {""}) > 1:
        raise ParaphError(f"{name!r} could be several accounts. Write ROUTING:ACCOUNT, or name the writer.")
    return rows


def _in_force(store: Store, key: int) -> list[Mandate]:
    return [row for row in store.current(MANDATES, {key}) if not row.withdrawn]
