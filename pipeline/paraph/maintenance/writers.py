"""The enrolled writers, and how far their references can be trusted."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from paraph.archive.accounts import with_routing
from paraph.arguments import converting
from paraph.checks.protection import FAIR, GOOD, WEAK, protection
from paraph.places import Location, Place
from paraph.reports.tables import table_writer
from paraph.store.columns import to_columns
from paraph.store.keys import spans
from paraph.store.segments import rows_in
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import MANDATES, REFERENCES, Mandate
from paraph.store.versions import version
from paraph.workspace.writers import model_rows, references

_REFERENCES_AT_ONCE = 200_000


@dataclass(frozen=True)
class Writer:
    writer: str
    #: `weak`, `fair` or `good`.
    protection: str
    #: How many references the model learnt from, and how alike they are in per cent.
    references: int
    agreement: int | None
    #: Of the references that have a date, and the days since the newest.
    oldest: datetime.date | None
    newest: datetime.date | None
    age_days: int | None
    #: Those that they may sign on, with blanks between them.
    accounts: str
    #: No row named them: their hand was found on an account's images.
    found: bool


@dataclass(frozen=True)
class Writers:
    model_version: int
    #: The weakest first.
    writers: list[Writer]


@converting
def writers(workspace: Location, *, report: Location | None = None) -> Writers:
    """List the enrolled writers. With `report`, also write `writers.csv` and `writers.parquet` there."""
    listed = _listed(Store.open(Place.of(workspace)))
    if report is not None:
        with table_writer(Place.of(report), "writers") as write:
            write(to_columns(Writer, listed.writers))
    return listed


@without_lease
def _listed(store: Store) -> Writers:
    every = [
        one
        for span in spans(rows_in(store.segments(REFERENCES)), _REFERENCES_AT_ONCE)
        for one in _in(store, span)
    ]
    every.sort(key=lambda one: ((WEAK, FAIR, GOOD).index(one.protection), one.agreement or 0, one.writer))
    return Writers(version(store.snapshot).number, every)


def _in(store: Store, span: range) -> Iterator[Writer]:
    used, today = references(store, span), datetime.date.today()
    mandates: dict[int, list[Mandate]] = defaultdict(list)
    for row in store.current(MANDATES, span):
        mandates[row.key] += [] if row.withdrawn or row.implied else [row]
    for model in model_rows(store, version(store.snapshot), span):
        days = [row.day for row in used.get(model.writer, []) if row.day and row.content not in model.strays]
        yield Writer(
            model.writer,
            protection(model.references, model.agreement),
            model.references,
            model.agreement,
            min(days, default=None),
            max(days, default=None),
            (today - max(days)).days if days else None,
            " ".join(sorted(with_routing(row.account, row.routing) for row in mandates[model.key])),
            any(row.is_found for row in mandates[model.key]),
        )
