"""Format 1's files are never changed. Each commit and segment is upgraded as it is read."""

import datetime
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

from paraph.archive.fields import Fields
from paraph.store.keys import digest
from paraph.store.tables import InkRow, Reference
from paraph.types import Arrays

Stored = TypeVar("Stored", bound=InkRow)

_TABLES = {"marks": "reported"}
#: Today's names of columns, and format 1's.
COLUMNS = {"file_version": "stamp", "digest": "gist", "writers": "seats"}
_CODE = {"finder_version": 1, "extractor_version": 1, "scorer_version": 1, "weights_version": 1}
#: What the columns that it lacks hold, where that is not their default.
CONSTANTS: dict[str, Any] = _CODE | {"confidence": 1.0}


def upgraded_commit(commit: dict[str, Any]) -> dict[str, Any]:
    facts = {name: fact and _upgraded_fact(name, fact) for name, fact in commit["facts"].items()}
    return commit | {"add": upgraded_segments(commit["add"]), "facts": facts}


def upgraded_segments(segments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [one | {"format": 1, "table": _TABLES.get(one["table"], one["table"])} for one in segments]


def upgraded_basis(part: Arrays) -> Arrays:
    return {name.replace("seats", "writers"): values for name, values in part.items()}


def cheque_digests(fields: Fields, holder: str | None, days: Iterable[datetime.date | None]) -> set[str]:
    """What format 1 stored of this cheque, had it been dated on one of these days.

    `holder` is the key of its account or, without one, of its writer.
    """
    if fields.amount is None:
        return set()
    known = holder, fields.serial or "none", fields.amount
    return {digest(*known), *(digest(*known, day) for day in days)}


def stored_digests(row: InkRow) -> set[str]:
    return {row.document, row.cheque if isinstance(row, Reference) else ""} - {""}


def with_fields(row: Stored, guess: Fields, holder: str | None) -> Stored:
    """A digest cannot be read, but it can confirm a guess at the row's fields."""
    digests = stored_digests(row)
    if digests and digests & cheque_digests(guess, holder, [row.day]):
        return replace(row, fields=guess._replace(sequence=None, date=row.day))
    return row


def _upgraded_fact(name: str, fact: Any) -> Any:
    if name.startswith("run/"):
        return {"pending" if key == "pledged" else key: value for key, value in fact.items()}
    if (name == "settings" or name.startswith("version/")) and fact["method"] == "fused":
        fact = fact | {"parameters": {k: v for k, v in fact["parameters"].items() if k != "radon"}}
    return fact | {"code": _CODE} if name.startswith("version/") else fact
