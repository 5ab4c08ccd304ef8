"""Every table of the workspace, declared once. A new column needs a default, which older rows read as."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from paraph.archive.fields import Fields
from paraph.archive.items import Item
from paraph.checks.case import Judgement
from paraph.options import Search
from paraph.store.rows import Row, Table
from paraph.types import Box

#: The outcome of a reference that is in use.
USED = "used"
#: The origins of a reference.
SPECIMEN, PAID_CHEQUE, CONFIRMED = "specimen", "paid cheque", "confirmed"


@dataclass(frozen=True)
class CodeVersions:
    """The versions of the code that made something."""

    finder_version: int = 0
    extractor_version: int = 0
    scorer_version: int = 0
    weights_version: int = 0


@dataclass(frozen=True, kw_only=True)
class ItemRow(Row):
    """An item as a run listed it. Keyed by item."""

    item: Item
    #: Kept so that a repair looks in the same place.
    search: Search = field(default_factory=Search)
    #: The key of the claimed writer or account, under which the item's signatures and features lie.
    claim: int = 0
    #: Of the item and the search, so that any change shows.
    fingerprint: str = ""
    #: The revision at which the listing said so. A re-scoring of older content never outranks it.
    listed: int = 0
    #: The folder, manifest or cash letters that were listed.
    archive: str = ""

    @property
    def item_id(self) -> str:
        return self.item.item


@dataclass(frozen=True, kw_only=True)
class VerdictRow(ItemRow):
    """An item with its verdict. Keyed by item; earlier verdicts stay as history."""

    #: The item's date or, without one, that of its first scan; and when that scan began.
    day: datetime.date | None = None
    scan: str = ""
    #: Digests of the file, and of the page's pixels as in `InkRow`. Format 1 did not keep the second here.
    image_sha256: str | None = None
    image: str | None = None
    #: The item could not be read for a reason that may pass.
    retry: bool = False

    judgement: Judgement = field(default_factory=Judgement)
    #: A digest of the ink among which a copy's original was sought. While that stays, it is not sought again.
    searched: str = ""
    #: The last commit when this image and claim were first judged. Later arrivals do not count against it.
    horizon: int = 0
    #: Of image, claim and verdict. While it stays, so does the number that reports know the verdict by.
    digest: str = ""
    verdict_id: int = 0
    previous_verdict: str | None = None
    previous_score: float | None = None

    method: str = ""
    model_version: int = 0
    code: CodeVersions = CodeVersions()
    run: str = ""
    #: The row is a `Tombstone`, and its other columns are blank.
    erased: bool = False


@dataclass(frozen=True, kw_only=True)
class Tombstone(Row):
    """What is left of a removed item among the verdicts, so that scans leave it alone. Keyed by item."""

    item: str
    fingerprint: str
    image_sha256: str | None
    #: Of the claim alone.
    digest: str
    listed: int
    run: str


@dataclass(frozen=True, kw_only=True)
class InkRow(Row):
    """What is known of a signature on a document. Its arrays are the ink."""

    item: str
    fingerprint: str = ""
    #: What the listing said: where the image lies, the cheque's fields, and that the bank did not pay it.
    source: str = ""
    offset: int | None = None
    fields: Fields = field(default_factory=Fields)
    returned: bool = False
    #: When the run that first saw it began. A reference has none unless it is a return, so it comes first.
    scan: str = ""
    #: Digests, or empty: of the page's pixels, and of the ink.
    image: str = ""
    content: str = ""
    #: Format 1's digest of account, serial, amount and date, which it kept instead of the `fields`.
    document: str = ""
    sketch: bytes = b""
    #: The signature's box, and how sure the finder is of it.
    found: Box | None = None
    confidence: float | None = None
    finder_version: int = 0
    day: datetime.date | None = None
    #: Why there is no ink, why it is not used, or what the finder doubts.
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class SignatureRow(InkRow):
    """One signature on a scanned item. An item without any has one row without ink. Keyed by claim."""

    #: This row's place among the item's, from 0 and the most confident first, and how many those are.
    index: int = 0
    count: int = 1
    #: As in its `ItemRow`. Two items that agree in this and in `scan` came in one listing.
    listed: int = 0
    image_sha256: str | None = None
    from_cheque: bool = False
    #: The verdict, where the image alone decides it.
    problem: str | None = None
    retry: bool = False
    #: It is one of the two that the cheque may bear instead of the signature in its first row.
    in_pair: bool = False


@dataclass(frozen=True, kw_only=True)
class Reference(InkRow):
    """A specimen that was offered for a writer. Keyed by writer."""

    writer: str
    origin: str
    #: `used`, or in a word or two why not.
    outcome: str
    #: Format 1's digest of account, serial and amount.
    cheque: str = ""
    #: With `source` and `offset`, what it takes to show the document again beside a copy of it.
    length: int | None = None
    page: int | None = None
    packing: str = ""
    image_sha256: str | None = None


@dataclass(frozen=True, kw_only=True)
class FeatureRow(Row):
    """Its arrays are one signature's features. Keyed as the ink is, and tagged with their recipe."""

    content: str
    #: 0 is the ink as written; references also have simulated rescans, and halves.
    variant: int = 0
    item: str = ""
    day: datetime.date | None = None
    finder_version: int = 0
    extractor_version: int = 0


@dataclass(frozen=True, kw_only=True)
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
    strays: tuple[str, ...] = ()
    #: How alike the others are, in per cent. One reference has none.
    agreement: int | None = None
    #: The share of pairs of them that were written at one sitting, as far as is known.
    one_sitting: float = 1.0
    #: A float16 unit vector by which `identify` shortlists writers.
    outline: bytes = b""
    #: The finder is the oldest that found one of the references.
    code: CodeVersions = CodeVersions()


@dataclass(frozen=True, kw_only=True)
class Shift(Row):
    """What a calibration takes off one writer's scores. Keyed by writer, and tagged with the calibration."""

    writer: str
    #: It holds for as long as the writer's model has these references.
    trained_on: str = ""
    shift: float = 0.0


@dataclass(frozen=True, kw_only=True)
class BasisPart(Row):
    """Its arrays are a `vocabulary`, `cohort` or `calibration`. Tagged with the basis that they make up."""

    part: str
    #: The real writers of the sample, in the cohort's order. Synthetic ones follow them. An erased one is "".
    writers: tuple[str, ...] = ()
    #: It holds features of single signatures, so it must go when one of its writers is erased.
    is_personal: bool = True


@dataclass(frozen=True, kw_only=True)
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
    #: The first day on which the account is closed.
    closed: datetime.date | None = None
    #: No row named the writer: their hand was found on the account's images.
    is_found: bool = False
    withdrawn: bool = False
    #: A repair withdrew it, since a damaged file may have changed it.
    lost: bool = False


@dataclass(frozen=True, kw_only=True)
class Reported(Row):
    """A report shows this item or writer. Keyed by it."""

    run: str
    #: 0 where the report is not a review queue, and so holds nothing back from the next one.
    verdict_id: int = 0


@dataclass(frozen=True, kw_only=True)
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
    #: When the workspace took it in, and from which file.
    recorded: str = ""
    file: str = ""


@dataclass(frozen=True, kw_only=True)
class Forgery(Row):
    """An image that was once marked forged. Its item's decisions say if that holds. Keyed by image."""

    image: str
    item: str
    item_key: int


@dataclass(frozen=True, kw_only=True)
class SecondPage(Row):
    """The item's file has a second page that may be another cheque. Keyed by item."""

    fingerprint: str


VERDICTS = Table("verdicts", VerdictRow, 50_000, ("item",), ("listed", "revision", "run"))
SIGNATURES = Table("signatures", SignatureRow, 512, ("item", "fingerprint", "index"))
REFERENCES = Table("references", Reference, 512, ("writer", "item"))
FEATURES = Table("features", FeatureRow, 1024, ("content", "variant", "item"))
MODELS = Table("models", Model, 32, ("writer",), ("version", "revision"))
SHIFTS = Table("shifts", Shift, 200_000, ("writer",))
BASES = Table("bases", BasisPart, 1, ("part",))
MANDATES = Table("mandates", Mandate, 8192, ("account", "routing", "writer", "implied"))
REPORTED = Table("reported", Reported, 200_000, ("run", "verdict_id"))
DECISIONS = Table("decisions", Decision, 50_000, ("item",), ("time", "revision", "position"))
FORGERIES = Table("forgeries", Forgery, 4096, ("image", "item"))
#: The keys of items whose decisions have yet to reach the references and models.
UNLEARNT = Table("unlearnt", Row, 200_000, ())
SECOND_PAGES = Table("second_pages", SecondPage, 200_000, ("fingerprint",))
#: The keys of items that could not be read for a reason that may pass. Tagged with the day of the failure.
UNREAD = Table("unread", Row, 200_000, ())

TABLES: dict[str, Table[Any]] = {
    table.name: table
    for table in (VERDICTS, SIGNATURES, REFERENCES, FEATURES, MODELS, BASES, MANDATES, REPORTED, DECISIONS)
} | {table.name: table for table in (SHIFTS, FORGERIES, UNLEARNT, SECOND_PAGES, UNREAD)}
