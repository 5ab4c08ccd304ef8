"""Which signatures a dataset holds: a row for each, with its `key` and `content`, and its coordinates."""

import pyarrow as pa
import pyarrow.compute as pc

from paraph.store.keys import ALL_KEYS, writer_key
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import REFERENCES, SIGNATURES, USED
from paraph.types import Box
from paraph.workspace.results import by_signature, corners, shown_writer
from paraph.workspace.selection import Selection

_PLACE = ["item", "fingerprint", *Box._fields]


@without_lease
def scanned_signatures(store: Store, selection: Selection) -> pa.Table:
    """Those on the chosen items, as their current verdicts know them. Poor images have no features."""
    known = ["item", "fingerprint", "claim", "writer", "account", "day", "verdict", "finder_version"]
    judged = _with_corners(pa.concat_tables(by_signature(part, known) for part in selection.in_parts(store)))
    is_everything = selection == Selection()
    claims = ALL_KEYS if is_everything else set(judged["claim"].unique().to_pylist())
    stored = store.read(
        SIGNATURES, claims, columns=["item", "fingerprint", "found", "content", "problem", "finder_version"]
    )
    inked = _with_corners(stored.filter(stored["problem"].is_null()))
    # Overlapping scans store the same signature twice.
    inked = inked.group_by(["key", *_PLACE, "finder_version"]).aggregate([("content", "max")])
    rows = judged.join(
        inked.rename_columns({"content_max": "content"}), [*_PLACE, "finder_version"], join_type="inner"
    )
    rows = rows.set_column(rows.column_names.index("writer"), "writer", shown_writer(rows))
    return _ordered(rows, ["account", "verdict", "score", "deciding"])


@without_lease
def reference_signatures(store: Store, selection: Selection) -> pa.Table:
    """The references in use. Of the selection, only writers and dates apply."""
    keys = set(map(writer_key, selection.writers)) or ALL_KEYS
    columns = ["item", "writer", "day", "found", "content", "origin", "outcome", *REFERENCES.order]
    rows = latest(REFERENCES, store.read(REFERENCES, keys, columns=columns))
    return _ordered(_with_corners(rows.filter((pc.field("outcome") == USED) & selection.dated())), ["origin"])


def _with_corners(rows: pa.Table) -> pa.Table:
    for name, values in corners(rows["found"]).items():
        rows = rows.append_column(name, values)
    return rows.drop_columns("found")


def _ordered(rows: pa.Table, coordinates: list[str]) -> pa.Table:
    """By key, as the features lie, so that a chunk reads few files."""
    rows = rows.select(["key", "content", "item", "writer", "day", *coordinates, *Box._fields])
    order = [(name, "ascending") for name in ("key", "item", *Box._fields)]
    return rows.rename_columns({"day": "date"}).sort_by(order)
