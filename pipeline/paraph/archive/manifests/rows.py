"""One row of a manifest to an item. A bad cell makes that item a problem, and costs no other."""

import datetime
import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, lru_cache, partial
from typing import Any

from paraph.archive.items import Item, Notice
from paraph.archive.manifests.spelling import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    Ambiguous,
    Spelling,
    read_amount,
    read_date,
    read_whole_number,
    read_yes_no,
    shown_by,
)
from paraph.archive.manifests.spreadsheets import SheetRow, Spreadsheet
from paraph.places import Place, redact
from paraph.types import Box

_DATES = ("date", "valid_from", "valid_until")
_AMOUNTS = ("amount", "limit", "two_signatures_above")
#: What a term of a mandate reads as where its cell is bad. A blank would mean no limit.
_STRICTEST = {
    "valid_from": datetime.date.max,
    "valid_until": datetime.date.min,
    "limit": Decimal(0),
    "two_signatures_above": Decimal(0),
}
#: What databases and data frames write for no value.
NOTHING = frozenset(["NULL", "null", "\\N", "N/A", "n/a", "NA", "NaN", "nan", "NaT", "None", "-"])
_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")


class RowReader:
    def __init__(self, sheet: Spreadsheet, spelling: Spelling) -> None:
        self.notices: list[Notice] = []
        self._sheet, self._manifest, self._date_order = sheet, sheet.place, spelling.date_order
        marks = {name: "." if name in sheet.numeric else spelling.decimal_mark for name in _AMOUNTS}
        self._folder = lru_cache(maxsize=65_536)(partial(_resolve_folder, sheet.place.parent))
        self.readers: dict[str, Callable[[str], object]] = {
            **dict.fromkeys(("account", "routing", "serial", "sequence"), _read_digits),
            **{name: self.date_reader(name) for name in _DATES},
            **{name: self._either(name, read_amount, DECIMAL_MARKS, marks[name]) for name in _AMOUNTS},
            "page": _read_page,
            "returned": read_yes_no,
        }
        self._known = {"path", "item", "writer", *Box._fields, *self.readers}
        self._has_area = not sheet.titles.keys().isdisjoint(("page", *Box._fields))

    def name(self, row: SheetRow) -> str:
        """The row's `item`, or else its file with page and box."""
        cells = row.cells
        if "item" in cells:
            return _without_secrets(cells["item"])
        if "path" not in cells:
            return f"{self._manifest}#line={row.line}"
        name = self._source(cells["path"])
        if self._has_area:
            if cells.get("page", "-") not in NOTHING:
                name += f"#page={_plain(cells['page'])}"
            if corners := [_plain(cells[key]) for key in Box._fields if cells.get(key, "-") not in NOTHING]:
                name += f"#box={','.join(corners)}"
        return name

    def source(self, row: SheetRow) -> str:
        return self._source(row.cells["path"]) if "path" in row.cells else self._manifest.url

    def item(self, row: SheetRow, called: str) -> Item:
        """`called` is the row's `name`."""
        cells, path = row.cells, row.cells.get("path")
        stated: dict[str, Any] = {}
        extra = {}
        faults = [fault for fault in (row.problem, _path_fault(path)) if fault]
        if "writer" in cells:
            stated["writer"] = unicodedata.normalize("NFC", cells["writer"])
        for name, text in cells.items():
            if name not in self._known:
                extra[self._sheet.titles[name]] = _without_secrets(text)
            elif name in self.readers and text not in NOTHING:
                try:
                    stated[name] = self.readers[name](text)
                except ValueError as error:
                    faults.append(f"has the {name} {redact(text)[:60]!r}, which {error}")
                    if name in _STRICTEST:
                        stated[name] = _STRICTEST[name]
        if self._has_area:
            try:
                stated["box"] = _read_box([cells.get(key, "-") for key in Box._fields])
            except ValueError as error:
                faults.append(str(error))
        if faults:
            stated["problem"] = f"Line {row.line} of {self._manifest.name} {'. It also '.join(faults)}."
        return Item(called, self.source(row), extra=extra, **stated)

    def date_reader(self, column: str) -> Callable[[str], object]:
        return self._either(column, read_date, DATE_ORDERS, self._date_order)

    def _either(
        self,
        column: str,
        read: Callable[[str, str | None], object],
        options: Sequence[str],
        answer: str | None,
    ) -> Callable[[str], object]:
        """A reader for cells that can be ambiguous. The user's answer or the other cells settle them."""

        @cache
        def shown() -> str | None:
            option = shown_by((row.cells.get(column, "") for row in self._sheet), read, options)
            if option:
                text = f"{self._manifest}: `{column}` was read with {option!r}, as some cells need."
                self.notices.append(Notice(text))
            return option

        def read_cell(text: str) -> object:
            try:
                return read(text, answer)
            except Ambiguous:
                return read(text, shown())

        return read_cell

    def _source(self, path: str) -> str:
        if "://" in path and not path.startswith("file://"):
            return redact(path)
        folder, slash, name = path.removeprefix("file://").replace("\\", "/").rpartition("/")
        return self._folder(folder + slash) + name


def _resolve_folder(base: Place, folder: str) -> str:
    """The absolute form of a folder that a manifest in `base` names, ending in a slash."""
    if folder.startswith("/"):
        resolved = posixpath.normpath(folder)
    elif base.is_local:
        # `..` leaves the folder that a link leads to, not the one that the link lies in.
        resolve = os.path.realpath if ".." in folder.split("/") else posixpath.normpath
        resolved = resolve(f"{base.url.rstrip('/')}/{folder}")
    else:
        protocol, _, path = base.url.partition("://")
        resolved = f"{protocol}://{posixpath.normpath(f'{path}/{folder}')}"
    return f"{resolved.rstrip('/')}/"


def _path_fault(path: str | None) -> str | None:
    if path is None:
        return "has no path. Fill it in or remove the row"
    if _without_secrets(path) != path:
        return "has a credential in its URL. Put credentials in the environment instead"
    if _WINDOWS_ROOT.match(path):
        return f"has the Windows path {path}. Make it relative to the manifest"
    return None


def _without_secrets(text: str) -> str:
    return redact(text) if "://" in text else text


def _plain(number: str) -> str:
    """An item keeps its name when a spreadsheet writes 12 as 12.0."""
    return number if number.isdecimal() else re.sub(r"[.,]0+$", "", redact(number))


def _read_digits(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise ValueError("a spreadsheet has rounded. Export that column as text")
    return text


def _read_page(text: str) -> int:
    if (page := read_whole_number(text)) < 1:
        raise ValueError("is too low. Count pages from 1")
    return page


def _read_box(corners: list[str]) -> Box | None:
    if NOTHING.issuperset(corners):
        return None
    try:
        box = Box(*(max(0, read_whole_number(corner)) for corner in corners))
    except ValueError:
        box = Box(0, 0, 0, 0)
    if box.x0 >= box.x1 or box.y0 >= box.y1:
        shown = redact(" ".join(corners))[:60]
        raise ValueError(f"has the box {shown!r}. Give all four in plain digits, with x0 < x1 and y0 < y1")
    return box
