"""Dates, amounts and other cells as people write them. Each reader raises ValueError with the remedy."""

import codecs
import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from paraph.archive.limits import LARGEST_AMOUNT
from paraph.errors import ParaphError

DATE_ORDERS = ("dmy", "mdy")
DECIMAL_MARKS = (".", ",")

_TIME = r"(?:(?:T|,?\s+)\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}")
_NAMED_MONTH = [f"{start} %{year}" for start in ("%d %b", "%d %B", "%b %d", "%B %d") for year in "Yy"]
#: Two-digit years below this lie after 2000.
_CENTURY_PIVOT = 69

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}|Rs\.?)?"
_PRICE = re.compile(rf"{_CURRENCY}\s*\+?([\d.,][\d.,'\u2019\s]*?)\s*(?:/-)?{_CURRENCY}")
_EXPONENT = re.compile(r"\d([.,]\d+)?[Ee][+-]?\d\d?")
_CENT = Decimal("0.01")
_YES_NO = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "x"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}


class Ambiguous(ValueError):
    """A cell has two readings."""


@dataclass(frozen=True, slots=True)
class Spelling:
    """The user's answers to what a file leaves open. Without one, an ambiguous cell is refused."""

    #: "dmy" or "mdy", for dates such as 01/02/2026.
    date_order: str | None = None
    #: "." or ",", for amounts such as 1.250.
    decimal_mark: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise ParaphError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal_mark not in (None, *DECIMAL_MARKS):
            raise ParaphError(f"--decimal-mark is '.' or ',', not {self.decimal_mark!r}.")
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise ParaphError(f"--encoding {self.encoding} is unknown. Try cp1252 or utf-16.") from error


@lru_cache(maxsize=4096)
def read_date(text: str, order: str | None = None) -> datetime.date:
    readings = set()
    if found := _YEAR_FIRST.fullmatch(text):
        readings = _real_dates([tuple(int(part) for part in found.groups() if part)])
    elif found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        if len(found[3]) == 2:
            year += 2000 if year < _CENTURY_PIVOT else 1900
        both = {"dmy": (year, second, first), "mdy": (year, first, second)}
        readings = _real_dates([both[order]] if order else list(both.values()))
    else:
        words = re.sub(r"[-\s,./]+", " ", re.sub(rf"(?<=\d)(st|nd|rd|th)|{_TIME}$", "", text))
        for layout in _NAMED_MONTH:
            with suppress(ValueError):
                readings.add(datetime.datetime.strptime(words, layout).date())
    if len(readings) > 1:
        raise Ambiguous("could be day or month first. Pass --date-order dmy or --date-order mdy")
    if not readings:
        raise ValueError(f"is not a date{f' in {order} order' if order else ''}. Write it like 2026-03-31")
    return readings.pop()


def _real_dates(candidates: list[tuple[int, ...]]) -> set[datetime.date]:
    dates = set()
    for year, month, day in candidates:
        with suppress(ValueError):
            dates.add(datetime.date(year, month, day))
    return dates


def read_amount(text: str, mark: str | None = None) -> Decimal:
    if _EXPONENT.fullmatch(text):
        text, mark = f"{Decimal(text.replace(',', '.')):f}", "."
    found = _PRICE.fullmatch(text)
    digits = found[1] if found else ""
    readings = {_number(digits, one) for one in ([mark] if mark else DECIMAL_MARKS)}
    amounts = [amount for amount in readings if amount is not None and amount < LARGEST_AMOUNT]
    if len(amounts) > 1:
        raise Ambiguous("could have decimals or thousands. Pass --decimal-mark . or --decimal-mark ,")
    if not amounts or amounts[0] != amounts[0].quantize(_CENT):
        raise ValueError(f"is not an amount. Write it like 1250{mark or '.'}50, unsigned, to the cent")
    return amounts[0].quantize(_CENT)


def _number(digits: str, mark: str) -> Decimal | None:
    whole, _, fraction = digits.partition(mark)
    # Groups of two are Indian: 12,34,567.
    grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}(\D)(?:\d{2,3}\1)*\d{3}", whole)
    if not grouped or not (whole or fraction) or (fraction and not fraction.isdecimal()):
        return None
    return Decimal(f"0{whole.replace(grouped[1] or ' ', '')}.{fraction}")


def shown_by(texts: Iterable[str], read: Callable[[str, str], object], options: Sequence[str]) -> str | None:
    """The option that some of a column's cells need and none rules out: 31/01/2026 shows the day is first."""
    needed: set[str] = set()
    for text in texts:
        fitting = set()
        for option in options:
            with suppress(ValueError):
                read(text, option)
                fitting.add(option)
        if len(fitting) == 1:
            needed |= fitting
    return needed.pop() if len(needed) == 1 else None


def read_whole_number(text: str) -> int:
    """A page or a pixel. Tools that draw boxes write fractions, which are rounded."""
    text = re.sub(r"^(\d)[,'\s](\d{3})$", r"\1\2", text)
    if not re.fullmatch(r"-?\d{1,6}([.,]\d*)?", text) or re.fullmatch(r"[1-9]\.\d{3}", text):
        raise ValueError("is not a number. Write it in plain digits")
    return round(float(text.replace(",", ".")))


def read_yes_no(text: str) -> bool:
    if text.lower() not in _YES_NO:
        raise ValueError("is neither yes nor no. Write yes, no or nothing")
    return _YES_NO[text.lower()]
