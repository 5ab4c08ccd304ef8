"""The feedback file: analysts' decisions, as the report page exports them or as people type them."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from paraph.archive.manifests.spelling import Spelling, read_date
from paraph.archive.manifests.spreadsheets import SheetRow, Spreadsheet
from paraph.places import Place
from paraph.verdicts import ACTIONS, NOTE, RETRACTED

MOST_DECISIONS = 200_000


@dataclass(frozen=True)
class DecisionLine:
    file: str
    #: The line as messages name it.
    where: str
    item: str
    decision: str
    reviewer: str
    #: ISO 8601 in UTC, or empty.
    time: str
    note: str
    writer: str


def read_decisions(files: Sequence[Place], spelling: Spelling) -> tuple[list[DecisionLine], list[str]]:
    """The good rows, and what is wrong with each of the others."""
    lines, problems = [], []
    for file in files:
        for row in Spreadsheet(file, ["item", "decision"], spelling.encoding).up_to(MOST_DECISIONS):
            where = f"{file}, line {row.line}" if len(files) > 1 else f"Line {row.line}"
            try:
                lines.append(_decision_line(row, spelling, file.url, where))
            except ValueError as error:
                problems.append(f"{where}: {error}.")
    return lines, problems


def _decision_line(row: SheetRow, spelling: Spelling, file: str, where: str) -> DecisionLine:
    def text(column: str) -> str:
        return row.cells.get(column, "").removeprefix("'")  # which kept a spreadsheet from running it

    if row.problem:
        raise ValueError(f"the row {row.problem}")
    if not text("item"):
        raise ValueError("the item is missing")
    if (decision := text("decision").casefold()) == NOTE and not text("note"):
        raise ValueError("the row has no decision and no note")
    if decision not in (*ACTIONS, RETRACTED, NOTE):
        raise ValueError(f"the decision {text('decision')!r} is none of {', '.join(ACTIONS)} and {RETRACTED}")
    time = text("time") and in_utc(_moment(text("time"), spelling))
    return DecisionLine(
        file, where, text("item"), decision, text("reviewer"), time, text("note"), text("writer")
    )


def in_utc(moment: datetime.datetime) -> str:
    """Text that sorts as time does. A time without a zone is taken as UTC."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)
    return aware.astimezone(datetime.UTC).isoformat(timespec="milliseconds")


def _moment(text: str, spelling: Spelling) -> datetime.datetime:
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text)
    try:  # a spreadsheet has rewritten it
        day = read_date(text, spelling.date_order)
        clock = re.search(r"(\d\d?):(\d\d)(?::(\d\d))?[.\d]*\s*([AP]M)?", text, re.IGNORECASE)
        hour, minute, second, half = clock.groups("") if clock else ("0", "0", "", "")
        hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
        return datetime.datetime.combine(day, datetime.time(hours, int(minute), int(second or 0)))
    except ValueError as error:
        raise ValueError(f"the time {text!r} {error}") from None
