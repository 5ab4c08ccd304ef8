"""What paraph says about an item, and the words in which analysts answer."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

#: Per cent of genuine items that may be referred.
DEFAULT_BUDGET = 3.0


class Verdict(StrEnum):
    """An item gets the first that applies. Only `MATCH` lets it pass."""

    UNREADABLE = "unreadable"
    POOR_IMAGE = "poor-image"
    UNSIGNED = "unsigned"
    UNKNOWN_WRITER = "unknown-writer"
    MISMATCH = "mismatch"
    COPIED = "copied"
    DUPLICATE = "duplicate"
    OUTSIDE_MANDATE = "outside-mandate"
    MATCH = "match"


GENUINE, FORGED, PAY, RETURN, RESCAN, HOLD = "genuine", "forged", "pay", "return", "rescan", "hold"
#: Every decision, with the action that follows from it.
ACTIONS = {GENUINE: PAY, FORGED: RETURN, PAY: PAY, RETURN: RETURN, RESCAN: HOLD}
#: The decisions that say whose hand it is. The others teach nothing.
ON_THE_HAND = (GENUINE, FORGED)
#: In place of a decision: a reviewer takes back their own, or only writes a note.
RETRACTED, NOTE = "retracted", ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """One row of a report. The fields are its columns, in order."""

    item: str
    source: str
    #: The claimed writer or, where the item claims an account, the signatory who fits best.
    writer: str | None = None
    verdict: str
    score: float | None = None
    x0: int | None = None
    y0: int | None = None
    x1: int | None = None
    y1: int | None = None
    detail: str = ""

    #: 1 is the report's riskiest item. A match has no rank.
    rank: int | None = None
    #: A score above this matches.
    threshold: float | None = None
    account: str | None = None
    routing: str | None = None
    serial: str | None = None
    sequence: str | None = None
    amount: Decimal | None = None
    date: datetime.date | None = None
    page: int | None = None
    #: The other item or reference that a copy repeats, or the first presentation of a duplicate.
    copy_of: str | None = None
    previous_verdict: str | None = None
    previous_score: float | None = None

    image_sha256: str | None = None
    method: str = ""
    model_version: int = 0
    budget: float | None = None
    run: str = ""
    finder_version: int = 0
    extractor_version: int = 0
    scorer_version: int = 0
    weights_version: int = 0
    #: The earlier item with the same image and fields.
    resend_of: str | None = None
    #: The file among the report's pages that shows the item.
    review_page: str | None = None
    #: The decision that holds, if any.
    decision: str | None = None
    reviewer: str | None = None
    decision_time: str | None = None
    decision_note: str | None = None
    #: The manifest's other columns. A report gives each a column of its own.
    extra: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Band:
    """The budget, as a percentage of genuine items, that holds from an amount upwards."""

    from_amount: Decimal
    budget: float
    threshold: float


@dataclass(frozen=True, slots=True, kw_only=True)
class SignatureResult:
    """One row of a report's table of signatures. The fields are its columns, in order."""

    item: str
    x0: int
    y0: int
    x1: int
    y1: int
    #: The signatory whom it fits best or, without a score, the claimed writer.
    writer: str | None
    score: float | None
    #: The finder's, from 0 to 1.
    confidence: float
    #: This is the signature that the item's own row shows.
    deciding: bool
    finder_version: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """One row of `outcomes.csv`: what is to happen to an item, and why. The fields are its columns."""

    item: str
    verdict: str
    decision: str | None = None
    reviewer: str | None = None
    action: str
    #: What the action follows from: `decision`, `verdict`, `deadline` or `other item`.
    action_by: str

    account: str | None = None
    routing: str | None = None
    serial: str | None = None
    sequence: str | None = None
    amount: Decimal | None = None
    date: datetime.date | None = None
    #: The archive lists it as a cheque that the bank has already returned.
    returned: bool = False
    resend_of: str | None = None

    decision_time: str | None = None
    decision_note: str | None = None
    #: The verdict that stood when the item was first decided on.
    reviewed_verdict: str | None = None
    writer: str | None = None
    score: float | None = None
    threshold: float | None = None
    model_version: int = 0
    run: str = ""
    source: str = ""
    extra: dict[str, str] = field(default_factory=dict)
