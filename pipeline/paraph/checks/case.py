"""What the checks know of an item, and what they say of it."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from paraph.archive.items import Item
from paraph.types import Box
from paraph.verdicts import Band, Verdict


@dataclass(frozen=True, slots=True)
class Terms:
    """The limits of one mandate."""

    valid_from: datetime.date | None = None
    valid_until: datetime.date | None = None
    limit: Decimal | None = None
    #: The account's, whichever signatory stated it.
    two_signatures_above: Decimal | None = None
    #: The account's too: the first day on which it is closed.
    closed: datetime.date | None = None


@dataclass(frozen=True, slots=True)
class Signatory:
    #: Those that the item falls under. A writer who is not on its account has none.
    mandates: tuple[Terms, ...]
    #: Someone has approved that they sign with a stamp.
    uses_stamp: bool = False


@dataclass(frozen=True, slots=True)
class Claim:
    """Who may have signed an item."""

    #: By writer.
    signatories: Mapping[str, Signatory] = field(default_factory=dict)
    #: Why there is no signatory.
    refusal: str = ""


@dataclass(frozen=True, slots=True)
class ScoredSignature:
    """One signature of an item, and the signatory whom it fits best. What is not known is None."""

    #: Its box, in the upright source image's pixels.
    found: Box | None = None
    confidence: float | None = None
    signatory: str | None = None
    score: float | None = None
    #: The score of the signatory whom it fits next best.
    runner_up: float | None = None


@dataclass(frozen=True, slots=True)
class Copy:
    signature: ScoredSignature
    #: The other item or reference, and what the two have in common.
    original: str
    shares: Literal["writing", "image", "forged image"] = "writing"


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """All the evidence on one item."""

    item: Item
    #: The verdict, where the image alone decides it.
    problem: str | None = None
    #: A sentence on the problem or, without one, on what the finder doubts.
    remark: str = ""
    #: The best fit first or, without scores, the most confident.
    signatures: tuple[ScoredSignature, ...]
    claim: Claim
    #: For each signatory who has a model in `model_version`, how many references it learnt from.
    references: Mapping[str, int]
    #: Those of them whose references protect them badly.
    weak: frozenset[str] = frozenset()
    model_version: int
    band: Band
    copy: Copy | None = None
    #: The first other presentation of the same cheque that was not returned.
    duplicate_of: str | None = None
    #: The earlier item with the same image and fields, in whose place this one is judged.
    resend_of: str | None = None

    @property
    def best(self) -> ScoredSignature:
        return self.signatures[0]

    def fits(self, signature: ScoredSignature) -> bool:
        return signature.score is not None and signature.score > self.band.threshold


@dataclass(frozen=True, slots=True)
class Referral:
    """A check's reason not to let an item pass."""

    verdict: str
    detail: str
    #: The signature at fault, if that need not be the best fit.
    signature: ScoredSignature | None = None
    copy_of: str | None = None


@dataclass(frozen=True, slots=True)
class Judgement:
    """An item's verdict, with the signature that decided it."""

    verdict: str = ""
    detail: str = ""
    deciding: ScoredSignature = ScoredSignature()
    others: tuple[ScoredSignature, ...] = ()
    threshold: float | None = None
    budget: float | None = None
    #: How many the signatures were scored against.
    signatories: int = 0
    copy_of: str | None = None
    resend_of: str | None = None

    @property
    def leaves_signer_open(self) -> bool:
        """On a joint account, the least unlike signatory need not be the one who signed."""
        return self.verdict == Verdict.MISMATCH and self.signatories > 1
