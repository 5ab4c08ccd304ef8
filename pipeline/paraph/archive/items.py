"""What an archive says about one cheque or specimen, before its pixels are read."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal

from paraph.types import Box


@dataclass(slots=True, kw_only=True)
class Item:
    #: The manifest's `item`, or else the full URL with page, box or record position.
    item: str
    #: The absolute path or URL of the file that holds the image.
    source: str
    #: Changes when the file does: size with ETag or time, from a listing. Empty if the file was not listed.
    stamp: str = ""
    #: Where the image lies in a cash letter, in bytes. Both are None for an image file.
    offset: int | None = None
    length: int | None = None
    #: Counted from 1. None is the first page.
    page: int | None = None
    box: Box | None = None

    writer: str | None = None
    #: As the archive spells it. `AccountRule.key` makes it comparable.
    account: str | None = None
    routing: str | None = None
    serial: str | None = None
    sequence: str | None = None
    #: In currency units, with at most two decimals.
    amount: Decimal | None = None
    date: datetime.date | None = None
    #: A cash letter's return record: the bank did not pay this cheque.
    returned: bool = False

    # The mandate, which only references state.
    valid_from: datetime.date | None = None
    valid_until: datetime.date | None = None
    limit: Decimal | None = None
    two_signatures_above: Decimal | None = None

    #: The manifest's other columns, as text.
    extra: dict[str, str] = field(default_factory=dict)
    #: Why this item is unreadable, where the listing already shows it.
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class PassedOver:
    """A file or record that is no item, such as `Thumbs.db` or a deposit ticket. The summary counts it."""

    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning for the run's summary."""

    text: str


Listed = Item | PassedOver | Notice
