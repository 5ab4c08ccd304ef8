"""Stored verdicts as the rows of a report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import without_serial
from paraph.store.columns import to_columns, with_columns
from paraph.store.scratch import OutcomeRow
from paraph.store.tables import Decision
from paraph.types import Box
from paraph.verdicts import NOTE, Result, SignatureResult

_DECISION_COLUMNS = {
    "decision": "decision",
    "reviewer": "reviewer",
    "decision_time": "time",
    "decision_note": "note",
}


def as_results(verdicts: pa.Table) -> pa.Table:
    """The columns of a `Result` for each."""
    return _shown(Result, verdicts, account=_accounts(verdicts))


def as_outcomes(verdicts: pa.Table, **columns: Any) -> pa.Table:
    """The columns of an `OutcomeRow` for each."""
    return _shown(OutcomeRow, verdicts, account=_accounts(verdicts), **columns)


def with_decisions(verdicts: pa.Table, decisions: Mapping[str, Decision]) -> pa.Table:
    """With the columns that tell of each item's decision."""
    rows = to_columns(Decision, list(decisions.values()))
    rows = rows.take(pc.index_in(verdicts["item"], value_set=rows["item"].combine_chunks()))
    is_note = pc.equal(rows["decision"], NOTE)
    rows = with_columns(Decision, rows, decision=pc.if_else(is_note, None, rows["decision"]))
    for name, column in _DECISION_COLUMNS.items():
        verdicts = verdicts.append_column(name, rows[column])
    return verdicts


def as_signature_results(verdicts: pa.Table) -> pa.Table:
    """The columns of a `SignatureResult` for each signature that these verdicts know."""
    return _shown(SignatureResult, by_signature(verdicts, ["item", "writer", "finder_version"]))


def by_signature(verdicts: pa.Table, columns: Sequence[str]) -> pa.Table:
    """A row for each `ScoredSignature`, with these columns of its verdict. The `deciding` one comes first."""
    others = verdicts["others"].combine_chunks()
    flat = pa.Table.from_struct_array(others.flatten())
    signatures = pa.concat_tables([verdicts.select(flat.column_names), flat])
    owners = np.concatenate([np.arange(len(verdicts)), others.value_parent_indices()])
    for name in columns:
        signatures = signatures.append_column(name, verdicts[name].take(owners))
    signatures = signatures.append_column("deciding", pa.array(np.arange(len(owners)) < len(verdicts)))
    signatures = signatures.take(np.argsort(owners, kind="stable"))
    return signatures.filter(signatures["found"].is_valid())


def corners(boxes: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    return {name: pc.list_element(boxes, index) for index, name in enumerate(Box._fields)}


def shown_writer(rows: pa.Table) -> pa.ChunkedArray:
    """The signatory who fits best or else the claimed writer."""
    return pc.coalesce(rows["signatory"], rows["writer"])


def _accounts(rows: pa.Table) -> list[str | None]:
    """An On-Us field holds the cheque's serial too, which has a column of its own."""
    return [
        without_serial(account) if account and "/" in account and (serial or account[-1] == "/") else account
        for account, serial in zip(rows["account"].to_pylist(), rows["serial"].to_pylist(), strict=True)
    ]


def _shown(kind: Any, rows: pa.Table, **columns: Any) -> pa.Table:
    return with_columns(kind, rows, writer=shown_writer(rows), **corners(rows["found"]), **columns)
