"""Stored entries as the rows of a report."""

import pyarrow as pa
import pyarrow.compute as pc

from paraph.store.columns import with_columns
from paraph.types import Box
from paraph.verdicts import Result


def as_results(entries: pa.Table) -> pa.Table:
    corners = {name: pc.list_element(entries["found"], index) for index, name in enumerate(Box._fields)}
    return with_columns(
        Result, entries, writer=pc.coalesce(entries["signatory"], entries["writer"]), **corners
    )
