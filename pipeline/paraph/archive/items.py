"""What an archive says about one cheque or specimen, before its pixels are read."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from paraph.types import Box


class Item(NamedTuple):
    """A tuple, since a listing makes millions. A new field goes at the end, with a default."""

    #: The manifest's `item`, or else the full URL with page, box or record position.
    item: str
    #: The absolute path or URL of the file that holds the image.
    source: str
    #: Changes when the file does: size with ETag or time, from a listing. Empty if the file was not listed.
    file_version: str = ""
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
    extra: dict[str, str] = {}  # noqa: RUF012 - never changed in place
    #: Why this item is unreadable, where the listing already shows it.
    problem: str | None = None
    #: The layers of a packed `source` that lie around the image or its cash letter, as `packed` spells them.
    packing: str = ""


#: Stored digests of an item hold so many of its fields, and the later ones only where they are set.
FIRST_FIELDS = 21


def later_fields(item: Item) -> Iterator[tuple[str, Any]]:
    for name in item._fields[FIRST_FIELDS:]:
        if (value := getattr(item, name)) != item._field_defaults[name]:
            yield name, value


def spelt_out(item: Item) -> str:
    """All that is said of an item. Identifiers hold a digest of this text, so its form never changes."""
    names = ["stamp" if name == "file_version" else name for name in item._fields[:FIRST_FIELDS]]
    stated = [*zip(names, item, strict=False), *later_fields(item)]
    return f"Item({', '.join(f'{name}={value!r}' for name, value in stated)})"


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
