"""The table that changes mandates and closes accounts."""

import datetime
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from paraph.archive.manifests.rows import NOTHING, RowReader
from paraph.archive.manifests.spelling import Spelling, read_yes_no
from paraph.archive.manifests.spreadsheets import SheetRow, Spreadsheet
from paraph.enrolment.mandates import TERMS
from paraph.errors import ParaphError
from paraph.places import Place, redact

MOST_CHANGES = 200_000
#: A blank cell changes nothing, so it takes this word to lift a term.
_CLEAR = "clear"
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Change:
    line: int
    account: str
    routing: str
    #: Empty for all of the account's signatories.
    writer: str
    #: The fields of a `Mandate` that the row sets.
    stated: dict[str, Any]


def read_changes(place: Place, spelling: Spelling) -> list[Change]:
    sheet = Spreadsheet(place, ["account"], spelling.encoding)
    reader = RowReader(sheet, spelling)
    readers = {name: reader.readers[name] for name in ("account", "routing", *TERMS)}
    readers |= {"closed": _closing(reader.date_reader("closed")), "removed": read_yes_no}
    if sheet.titles.keys().isdisjoint(("writer", "closed", *TERMS)):
        raise ParaphError(
            f"{place} changes nothing. Give it a column `writer`, `closed` or one of a mandate's."
        )
    changes, faults = [], []
    for row in sheet.up_to(MOST_CHANGES):
        try:
            changes.append(_change(row, readers))
        except ValueError as error:
            faults.append(f"Line {row.line} {error}.")
    refuse(faults)
    return changes


def refuse(faults: list[str]) -> None:
    """A table is taken whole or not at all, so that a limit or a closure is never lost among the rest."""
    if faults:
        more = f" So do {len(faults) - _MOST_FAULTS:,} more lines." * (len(faults) > _MOST_FAULTS)
        raise ParaphError(f"Nothing was changed. {' '.join(faults[:_MOST_FAULTS])}{more}")


def _change(row: SheetRow, readers: dict[str, Callable[[str], object]]) -> Change:
    if row.problem:
        raise ValueError(row.problem)
    stated: dict[str, Any] = {}
    for name, text in row.cells.items():
        if name in readers and text not in NOTHING:
            try:
                stated[name] = None if name in TERMS and text.casefold() == _CLEAR else readers[name](text)
            except ValueError as error:
                raise ValueError(f"has the {name} {redact(text)[:60]!r}, which {error}") from None
    writer = unicodedata.normalize("NFC", row.cells.get("writer", ""))
    if "account" not in stated:
        raise ValueError("has no account")
    if stated.pop("removed", False):
        if not writer:
            raise ValueError("removes a signatory without naming the `writer`")
        stated["withdrawn"] = True
    return Change(row.line, stated.pop("account"), stated.pop("routing", ""), writer, stated)


def _closing(read_day: Callable[[str], object]) -> Callable[[str], object]:
    def read(text: str) -> object:
        with suppress(ValueError):
            return datetime.date.min if read_yes_no(text) else None
        return read_day(text)

    return read
