"""The cheques in an X9.37 / X9.100-187 cash letter file, each with the byte range of its front."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from paraph.archive.accounts import serial_in
from paraph.archive.cashletters.records import IMAGE_DATA, Gap, Record
from paraph.archive.items import Item, Listed, Notice, PassedOver
from paraph.archive.manifests.spelling import read_date


class _Fields(NamedTuple):
    routing: slice
    on_us: slice
    cents: slice
    sequence: slice


_CHEQUE, _RETURN, _RETURN_ADDENDUM_B, _IMAGE_VIEW, _FILE_TRAILER = "25", "31", "33", "50", "99"
_FIELDS = {
    _CHEQUE: _Fields(slice(18, 27), slice(27, 47), slice(47, 57), slice(57, 72)),
    _RETURN: _Fields(slice(2, 11), slice(11, 31), slice(31, 41), slice(53, 68)),
}
_AUXILIARY_ON_US = {_CHEQUE: slice(2, 17), _RETURN_ADDENDUM_B: slice(20, 35)}
#: Where a credit's cents may lie. Record 61 has three layouts in use.
_CREDITS = {"61": (slice(47, 57), slice(48, 58), slice(2, 14)), "62": (slice(47, 61),) * 3}
_DATED_HEADERS = ("10", "20")
_ENDS_AN_ITEM = frozenset({*_FIELDS, *_CREDITS, *_DATED_HEADERS, "01", "70", "90", _FILE_TRAILER})
_BUSINESS_DATE, _FILE_CENTS = slice(22, 30), slice(24, 40)

_INDICATOR, _SIDE, _VIEW = slice(2, 3), slice(31, 32), slice(32, 34)
_IMAGE_SEQUENCE = slice(21, 36)
_NOT_THE_CHEQUE, _FRONT = "2", "0"
#: The full view serves best, then a view of the signature area. Other partial views do not show it.
_VIEW_RANKS = {"00": 2, "": 2, "0": 2, "06": 1}


class CashLetter:
    """Turns the records of one file into items. Only the fields in use are checked, item by item."""

    def __init__(self, url: str, file_version: str) -> None:
        self._url, self._file_version = url, file_version
        self._date: datetime.date | None = None
        self._count = 0
        self._total = Decimal(0)
        #: The sum of the credits, by each layout.
        self._credits: dict[int, Decimal] = defaultdict(Decimal)
        #: What the coming image records belong to.
        self._open: Item | PassedOver | None = None
        self._view = ""
        self._rank = 0
        #: A front with another sequence number than the one before belongs to a cheque whose record is lost.
        self._front_sequence: str | None = None

    def items(self, records: Iterable[Record | Gap]) -> Iterator[Listed]:
        ended = False
        for record in records:
            if isinstance(record, Gap):
                if not record.final:
                    yield from self._break_off(f"is damaged at byte {record.offset}; items there are lost")
                continue
            kind = record.text[:2]
            ended = kind == _FILE_TRAILER
            if kind in _ENDS_AN_ITEM:
                yield from self._close()
            if ended:
                yield from self._check_total(record.text[_FILE_CENTS])
            elif kind == IMAGE_DATA:
                yield from self._attach(record)
            else:
                self._take(kind, record.text)
        if not ended:
            yield from self._break_off("is cut off; items from here on are missing")

    def _take(self, kind: str, text: str) -> None:
        if kind in _FIELDS:
            self._open = self._cheque(text, _FIELDS[kind], returned=kind == _RETURN)
        elif kind in _CREDITS:
            self._open = PassedOver(self._url, "a deposit ticket")
            for layout, cents in enumerate(_CREDITS[kind]):
                self._credits[layout] += _amount(text[cents]) or 0
        elif kind in _DATED_HEADERS:
            self._date = _date(text[_BUSINESS_DATE])
        elif kind == _IMAGE_VIEW:
            self._view = text
        if kind in _AUXILIARY_ON_US and isinstance(self._open, Item):
            serial = text[_AUXILIARY_ON_US[kind]].strip(" /") or self._open.serial
            self._open = self._open._replace(serial=serial)

    def _new_item(self, problem: str | None = None) -> Item:
        # Sequence numbers repeat within a file, so an item is known by its position.
        self._count += 1
        name = f"{self._url}#item={self._count}"
        return Item(
            item=name, source=self._url, file_version=self._file_version, date=self._date, problem=problem
        )

    def _cheque(self, text: str, fields: _Fields, returned: bool) -> Item:
        routing, account, _, sequence = (text[field].strip() or None for field in fields)
        amount = problem = None
        if len(text) < fields.sequence.stop:
            problem = f"The cheque's record is too short: it has {len(text)} characters."
        elif (amount := _amount(text[fields.cents])) is not None:
            self._total += amount
        else:
            problem = f"The cheque's record has {text[fields.cents]!r} for its amount."
        return self._new_item(problem)._replace(
            account=account,
            routing=routing,
            serial=serial_in(account or ""),
            sequence=sequence,
            amount=amount,
            returned=returned,
        )

    def _attach(self, record: Record) -> Iterator[Item | PassedOver]:
        view, self._view = self._view, ""
        is_front = view[_SIDE] == _FRONT and view[_INDICATOR] != _NOT_THE_CHEQUE
        sequence = record.text[_IMAGE_SEQUENCE]
        if is_front and self._front_sequence not in (None, sequence):
            yield from self._close()
        if self._open is None:
            self._open = self._new_item("The cash letter has an image here without a cheque's record.")
        if not is_front:
            return
        self._front_sequence = sequence
        rank = _VIEW_RANKS.get(view[_VIEW].strip(), 0)
        if isinstance(self._open, Item) and record.image and record.image[1] and rank > self._rank:
            self._rank = rank
            self._open = self._open._replace(offset=record.image[0], length=record.image[1])

    def _close(self) -> Iterator[Item | PassedOver]:
        if isinstance(self._open, Item) and self._open.offset is None and not self._open.problem:
            problem = "The cash letter has no usable image of this cheque's front."
            self._open = self._open._replace(problem=problem)
        if self._open:
            yield self._open
        self._open, self._view, self._rank, self._front_sequence = None, "", 0, None

    def _break_off(self, fault: str) -> Iterator[Listed]:
        """One item stands for what is lost: the one that was being read, unless its front is whole."""
        if not isinstance(self._open, Item) or self._open.offset is not None:
            yield from self._close()
            self._open = self._new_item()
        self._open = self._open._replace(problem=f"The cash letter {fault}. Ask for the file again.")
        yield from self._close()
        yield Notice(f"{self._url} {fault}.")

    def _check_total(self, cents: str) -> Iterator[Notice]:
        """Writers disagree on what the trailer counts, and on whether its amount includes credits."""
        stated = _amount(cents)
        if stated is not None and stated - self._total not in (0, *self._credits.values()):
            yield Notice(f"{self._url} states a total of {stated}, but its cheques add up to {self._total}.")
        self._total = Decimal(0)
        self._credits.clear()


def _amount(cents: str) -> Decimal | None:
    return Decimal(cents).scaleb(-2) if cents.strip().isdecimal() else None


def _date(text: str) -> datetime.date | None:
    try:
        return read_date(text)
    except ValueError:
        return None
