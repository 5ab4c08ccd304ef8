"""Every table of the workspace, declared once. Rows are never changed: a later one supersedes an earlier."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Generic, TypeVar

from paraph.archive.items import Item
from paraph.types import Box


@dataclass(kw_only=True)
class Row:
    #: What the table is sorted and shared out by.
    key: int = 0
    #: The last commit that the row's author had seen: a clock that all machines agree on.
    revision: int = 0
    #: Where the row was read, which is also where its arrays lie. These two are not stored.
    segment: str = ""
    position: int = 0


@dataclass(kw_only=True)
class Entry(Item, Row):
    """An item with a verdict. Keyed by item; earlier verdicts stay as history."""

    #: The key of the claimed writer or account, under which the item's signature and features lie.
    claim: int = 0
    #: What the user said of the page's layout, kept so that a repair finds the same signature.
    layout: str = "auto"
    region: list[float] | None = None
    #: Of all that the listing said, so that any change shows.
    fingerprint: str = ""
    #: The revision at which the listing said so. A re-scoring of older content never outranks it.
    listed: int = 0
    #: The item's date or, without one, that of its first scan.
    day: datetime.date | None = None
    #: When that scan began.
    scan: str = ""
    image_sha256: str | None = None
    found: Box | None = None

    verdict: str = ""
    #: A digest of image, claim and verdict. While that stays, so does the number that reports know it by.
    gist: str = ""
    verdict_id: int = 0
    detail: str = ""
    score: float | None = None
    threshold: float | None = None
    signatory: str | None = None
    signatories: int = 0
    copy_of: str | None = None
    #: A digest of the writings among which `copy_of` was sought. While they stay, it is not sought again.
    searched: str = ""
    previous_verdict: str | None = None
    previous_score: float | None = None
    #: The item could not be read for a reason that may pass.
    retry: bool = False
    #: All but the identifier and digests were removed. The row remains so that scans leave the item alone.
    erased: bool = False
    method: str = ""
    model_version: int = 0
    budget: float | None = None
    run: str = ""


@dataclass(kw_only=True)
class Writing(Row):
    """What is known of a signature on a document. Its arrays are the ink."""

    item: str
    fingerprint: str = ""
    #: Digests, or empty: of the page's pixels; of its account, serial, amount and date; and of the ink.
    image: str = ""
    document: str = ""
    content: str = ""
    sketch: bytes = b""
    found: Box | None = None
    day: datetime.date | None = None
    #: Why there is no ink, or why it is not used.
    detail: str = ""


@dataclass(kw_only=True)
class Signature(Writing):
    """What was found on a scanned item. Keyed by claim."""

    #: When the scan that first saw it began.
    scan: str = ""
    image_sha256: str | None = None
    from_cheque: bool = False
    #: The verdict, where the image alone decides it.
    problem: str | None = None
    retry: bool = False


@dataclass(kw_only=True)
class Reference(Writing):
    """A specimen that was offered for a writer. Keyed by writer."""

    writer: str
    source: str
    #: `specimen`, `paid cheque` or `confirmed`.
    origin: str
    #: `used`, or in a word or two why not.
    outcome: str
    #: A digest of account, serial and amount, by which a later return finds this cheque.
    cheque: str = ""


@dataclass(kw_only=True)
class Features(Row):
    """Its arrays are one signature's features. Keyed as the ink is, and tagged with their recipe."""

    content: str
    #: 0 is the ink as written; references also have simulated rescans.
    variant: int = 0
    item: str = ""
    day: datetime.date | None = None


@dataclass(kw_only=True)
class Model(Row):
    """Its arrays are one writer's model. Keyed by writer, and tagged with its basis."""

    writer: str
    #: The first model version that includes it.
    version: int = 0
    #: A digest of the references on offer, which tells when the model is stale.
    trained_on: str = ""
    #: How many of them it learnt from. With none, the writer is not enrolled.
    references: int = 0
    #: The `content` of those left out as being in another hand.
    strays: list[str] = field(default_factory=list)
    #: A float16 unit vector by which `identify` shortlists writers.
    outline: bytes = b""


@dataclass(kw_only=True)
class BasisPart(Row):
    """Its arrays are a `vocabulary`, `cohort` or `calibration`. Tagged with the basis that they make up."""

    part: str
    #: The real writers of the sample, in the cohort's order. Synthetic ones follow them.
    seats: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Mandate(Row):
    """A writer's right to sign on an account. Stored twice: keyed by account, and by writer."""

    account: str
    routing: str = ""
    writer: str
    #: No account was given, so the writer's identifier stands for it.
    implied: bool = False
    valid_from: datetime.date | None = None
    valid_until: datetime.date | None = None
    limit: Decimal | None = None
    two_signatures_above: Decimal | None = None
    withdrawn: bool = False


@dataclass(kw_only=True)
class Reported(Row):
    """A report shows this item or writer. Keyed by it."""

    run: str
    #: 0 where the report is not a review queue, and so holds nothing back from the next one.
    verdict_id: int = 0


@dataclass(kw_only=True)
class Decision(Row):
    """An analyst's word on an item. Keyed by item."""

    item: str
    decision: str
    reviewer: str = ""
    #: ISO 8601, in UTC.
    time: str = ""
    note: str = ""
    writer: str | None = None
    image: str = ""


AnyRow = TypeVar("AnyRow", bound=Row)


@dataclass(frozen=True)
class Table(Generic[AnyRow]):
    name: str
    row: type[AnyRow]
    #: The rows that one task handles at ease, and that compaction aims at.
    full: int
    #: Of the rows that agree in these columns, the last by `order` is the current one.
    identity: tuple[str, ...]
    order: tuple[str, ...] = ("revision",)


VERDICTS = Table("verdicts", Entry, 50_000, ("item",), ("listed", "revision", "run"))
SIGNATURES = Table("signatures", Signature, 512, ("item", "fingerprint"))
REFERENCES = Table("references", Reference, 512, ("writer", "item"))
FEATURES = Table("features", Features, 1024, ("content", "variant", "item"))
MODELS = Table("models", Model, 32, ("writer",), ("version", "revision"))
BASES = Table("bases", BasisPart, 1, ("part",))
MANDATES = Table("mandates", Mandate, 8192, ("account", "routing", "writer", "implied"))
REPORTED = Table("marks", Reported, 200_000, ("run", "verdict_id"))
DECISIONS = Table("decisions", Decision, 50_000, ("item",), ("time", "revision", "position"))

TABLES: dict[str, Table[Any]] = {
    table.name: table
    for table in (VERDICTS, SIGNATURES, REFERENCES, FEATURES, MODELS, BASES, MANDATES, REPORTED, DECISIONS)
}
