"""Format 1's files are never changed. Each commit and segment is upgraded as it is read."""

import datetime
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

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

_FOLDS = 4
#: The default method's weights were in its code, and not in its cohort. It had no opinion on halves.
_FUSED_WEIGHTS = (
    (0.28, -0.257, 1.17, 0.9, -0.06, 2.17, -2.3, 0.0),
    (0.565, 0.145, 1.0, 0.66, 0.39, 0.0, 0.0, 0.0),
    (6.4, 3.0, 0.1, 4.0, -6.8, -17.0, 0.0, 0.0),
    (9.0, 4.0, 0.9, 0.0, -8.4, -17.0, 0.7, 0.0),
    (*[-math.inf] * 5, 2.17, -3.1, 0.0),
    (*[math.inf] * 5, 2.4, -1.7, 0.0),
)


def upgraded_commit(commit: dict[str, Any]) -> dict[str, Any]:
    facts = {name: fact and _upgraded_fact(name, fact) for name, fact in commit["facts"].items()}
    return commit | {"add": upgraded_segments(commit["add"]), "facts": facts}


def upgraded_segments(segments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [one | {"format": 1, "table": _TABLES.get(one["table"], one["table"])} for one in segments]


def upgraded_basis(part: Arrays) -> Arrays:
    renamed = {name.replace("seats", "writers"): values for name, values in part.items()}
    if "outline_axes" not in part:
        return renamed
    # The default method's rivals were single signatures, with their writers, and not a set for each fold.
    for machine in ("shape", "pen"):
        folds = renamed.pop(f"{machine}_writers") % _FOLDS
        rivals = [part[f"{machine}_rivals"][folds != fold] for fold in range(_FOLDS)]
        renamed[f"{machine}_rivals"] = np.array([some[: min(map(len, rivals))] for some in rivals])
    return renamed | {"weights": np.array(_FUSED_WEIGHTS).T}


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
    return fact | {"code": _CODE} if name.startswith("version/") else fact
