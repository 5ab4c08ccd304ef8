"""Write X9.37 cash letters, marked as test files, with the fields that paraph reads and their totals."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from paraph.synthetic.cheques import Entries

_RECORD_LENGTH = 80
_IMAGE_HEADER_LENGTH = 117
_SIGNATURE_DIFFERS = "L"  # a return reason

#: A record's text, and the image that follows it.
_Record = tuple[str, bytes]


@dataclass(frozen=True, slots=True)
class Document:
    """One item of a cash letter. Its images are TIFF files."""

    entries: Entries
    front: bytes
    back: bytes | None = None
    kind: Literal["cheque", "return", "deposit"] = "cheque"


def cash_letter(documents: Sequence[Document], *, ebcdic: bool = False) -> bytes:
    """A whole file. A cheque's date is its bundle's, so each run of documents with one date is a bundle."""
    bundles: list[list[tuple[int, Document]]] = []
    for sequence, document in enumerate(documents, 1):
        if not bundles or bundles[-1][0][1].entries.date != document.entries.date:
            bundles.append([])
        bundles[-1].append((sequence, document))
    day = max((document.entries.date for document in documents), default=Entries().date)

    records = [_record("01", {2: "03T", 23: _day(day)}), _record("10", {22: _day(day), 44: "SPECIMEN"})]
    for number, bundle in enumerate(bundles, 1):
        records.append(_record("20", {22: _day(bundle[0][1].entries.date), 38: f"{number:010}"}))
        for sequence, document in bundle:
            records += _item(document, f"{sequence:015}")
        items, cents, images = _totals([document for _, document in bundle])
        records.append(_record("70", {2: f"{items % 10**4:04}{cents:012}", 30: f"{images:05}"}))
    items, cents, images = _totals(documents)
    records.append(_record("90", {2: f"{len(bundles):06}{items:08}{cents:014}{images:09}"}))
    records.append(_record("99", {2: f"{1:06}{len(records) + 1:08}{items:08}{cents:016}"}))

    bodies = (text.encode("cp037" if ebcdic else "ascii") + image for text, image in records)
    return b"".join(len(body).to_bytes(4) + body for body in bodies)


def _item(document: Document, sequence: str) -> list[_Record]:
    entries = document.entries
    on_us, cents = f"{entries.account}/{entries.serial}".rjust(20), f"{_cents(document):010}"
    if document.kind == "cheque":
        records = [_record("25", {18: entries.routing, 27: on_us, 47: cents, 57: sequence})]
    elif document.kind == "return":
        fields = {2: entries.routing, 11: on_us, 31: cents, 41: _SIGNATURE_DIFFERS, 53: sequence}
        records = [_record("31", fields)]
    else:
        records = [_record("61", {18: entries.routing, 27: on_us, 47: cents, 57: sequence})]
    for side, image in enumerate((document.front, document.back)):
        if image is not None:
            records.append(_record("50", {2: "1", 20: "0000", 24: f"{len(image):07}", 31: f"{side}00"}))
            lengths = f"{0:04}{0:05}{len(image):07}"  # of the reference key, digital signature and image
            header, _ = _record("52", {21: sequence, 101: lengths}, _IMAGE_HEADER_LENGTH)
            records.append((header, image))
    return records


def _record(kind: str, fields: dict[int, str], length: int = _RECORD_LENGTH) -> _Record:
    """A record with each field at its offset, and blanks between."""
    text = kind
    for offset, field in fields.items():
        if len(text) > offset:
            raise ValueError(f"{text[2:].strip()!r} is too long for its place in a type {kind} record")
        text = text.ljust(offset) + field
    return text.ljust(length), b""


def _totals(documents: Sequence[Document]) -> tuple[int, int, int]:
    """Items, cents and images. A deposit ticket is not an item."""
    items = [document for document in documents if document.kind != "deposit"]
    return len(items), sum(map(_cents, items)), sum(1 + (document.back is not None) for document in documents)


def _cents(document: Document) -> int:
    return int(document.entries.amount * 100)


def _day(date: datetime.date) -> str:
    return f"{date:%Y%m%d}"
