"""The current verdicts as one table."""

import datetime
from collections.abc import Collection

import pyarrow as pa

from paraph.arguments import converting
from paraph.places import Location, Place
from paraph.reports.tables import extra_names, with_extra_columns
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.workspace.decisions import latest_decisions
from paraph.workspace.results import as_results, with_decisions
from paraph.workspace.selection import Selection


@converting
def read_verdicts(
    workspace: Location,
    *,
    items: Collection[str] = (),
    writers: Collection[str] = (),
    accounts: Collection[str] = (),
    serials: Collection[str] = (),
    verdicts: Collection[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
) -> pa.Table:
    """A row for each stored item, or each chosen one, with a report's columns. `to_pandas()` converts it."""
    selection = Selection(items, writers, accounts, serials, verdicts, since, until)
    return _results(Store.open(Place.of(workspace)), selection)


@without_lease
def _results(store: Store, selection: Selection) -> pa.Table:
    parts = (with_decisions(rows, latest_decisions(store, rows)) for rows in selection.in_parts(store))
    results = pa.concat_tables(map(as_results, parts)).drop_columns(["rank", "review_page"])
    return with_extra_columns(results, sorted(extra_names(results))).sort_by("item")
