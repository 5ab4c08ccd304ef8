"""The tables that pass work between the stages of one run. They are never committed."""

import datetime
from dataclasses import dataclass
from typing import Any

from paraph.store.rows import Row, Table
from paraph.store.segments import Segment
from paraph.store.tables import TABLES, VERDICTS, ItemRow, Reference, VerdictRow
from paraph.types import Box
from paraph.verdicts import Outcome


@dataclass(frozen=True)
class Previous:
    """What a new verdict needs of the one before: these columns of its `VerdictRow`. None for a new item."""

    verdict: str | None = None
    score: float | None = None
    found: Box | None = None
    copy_of: str | None = None
    searched: str | None = None
    horizon: int | None = None
    digest: str | None = None
    verdict_id: int | None = None
    previous_verdict: str | None = None
    previous_score: float | None = None
    image_sha256: str | None = None
    erased: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Job(ItemRow):
    """An item that is to be judged. Keyed by claim, so that a writer's items lie together."""

    previous: Previous = Previous()
    #: Of a stored item, as in its `VerdictRow`.
    day: datetime.date | None = None
    scan: str = ""
    retry: bool = False


@dataclass(frozen=True, kw_only=True)
class Offer(ItemRow):
    """An image that is offered as a reference. Keyed by writer or, while that is not known, by account."""

    #: The item named only its account, and paraph found its writer.
    is_attributed: bool = False
    #: A return, passed on to another signatory of its account. No report shows it.
    is_echo: bool = False


@dataclass(frozen=True, kw_only=True)
class OfferResult(Reference):
    """What became of an offer, or of one signature on it."""

    #: Numbers the hands that recur among its account's or writer's images, and are no signatory's.
    hand: int = 0
    #: A PNG file of a signature that was refused.
    picture: bytes = b""


@dataclass(frozen=True, kw_only=True)
class Clash(Row):
    """A listed item whose identifier is that of another, stored cheque. Keyed by that identifier."""

    fingerprint: str
    renamed: str


@dataclass(frozen=True, kw_only=True)
class Queued(VerdictRow):
    """A verdict on its way to a page of a report, with these columns of its `Result`. Keyed by that page."""

    rank: int | None = None
    review_page: str | None = None
    decision: str | None = None
    reviewer: str | None = None
    decision_time: str | None = None
    decision_note: str | None = None


@dataclass(frozen=True, kw_only=True)
class OutcomeRow(Row):
    """An outcome on its way to its table. Keyed by item."""

    outcome: Outcome


@dataclass(frozen=True, kw_only=True)
class Trial(Row):
    """A stored item's score, for a calibration. Keyed by writer."""

    writer: str
    score: float
    #: Its row in a `mixture.histogram`.
    decision: int


TRIALS = Table("trials", Trial, VERDICTS.full, ())
LISTED = Table("listed", ItemRow, VERDICTS.full, ("item",))
JOBS = Table("jobs", Job, VERDICTS.full, ("item",))
OFFERS = Table("offers", Offer, VERDICTS.full, ("item",))
OFFER_RESULTS = Table("offer_results", OfferResult, 8192, ("writer", "item"))
CLASHES = Table("clashes", Clash, VERDICTS.full, ("fingerprint",))
QUEUED = Table("queued", Queued, VERDICTS.full, ("item",))
OUTCOMES = Table("outcomes", OutcomeRow, VERDICTS.full, ("item",))

_BY_NAME = TABLES | {
    table.name: table for table in (LISTED, JOBS, OFFERS, OFFER_RESULTS, CLASHES, QUEUED, OUTCOMES, TRIALS)
}


def table_of(segment: Segment) -> Table[Any]:
    return _BY_NAME[segment.table]
