"""From an image to the signatures on it, with the digests that the store knows them by."""

import hashlib
from dataclasses import dataclass

import xxhash
from PIL import Image

from paraph.archive.images.decode import decode
from paraph.errors import Unreadable
from paraph.features.copies.compare import sketch
from paraph.finding.find import find_signatures
from paraph.finding.quality import flaw_of
from paraph.finding.signature import FINDER_VERSION, Ink, Signature
from paraph.finding.survey import survey
from paraph.options import Search
from paraph.types import Box, Pixels
from paraph.verdicts import Verdict

#: A cheque has a front and a back. A longer file may hold other cheques, which must not go unseen.
_SIDES = 2
#: The detector's belief that a second page needs, to be left unjudged as the cheque's back.
_SURELY_A_BACK = 0.75


@dataclass(frozen=True)
class FoundSignature:
    ink: Ink
    #: Its box, in the upright source image's pixels.
    found: Box
    confidence: float
    #: A digest of the ink.
    content: str
    #: For the copy search. Empty on an image that can be neither judged nor enrolled.
    sketch: bytes
    finder_version: int = FINDER_VERSION


@dataclass(frozen=True)
class Examination:
    """What an image shows, whoever it claims to be from."""

    #: Most confident first.
    signatures: tuple[FoundSignature, ...] = ()
    #: Digests of the file, and of the page's pixels, which no lossless change of format moves.
    image_sha256: str | None = None
    image: str = ""
    #: The verdict, where the image alone decides it. Its signatures are then only listed.
    problem: str | None = None
    #: A sentence on the problem or, without one, on what the finder doubts.
    detail: str = ""
    #: The image could not be read for a reason that may pass.
    retry: bool = False
    #: The file's second page is neither a back nor blank, so it needs a verdict of its own.
    has_second_front: bool = False
    #: It is a page with signatures that is no cheque. It cannot be judged, but it can be enrolled.
    is_card: bool = False
    #: The two signatures that a cheque may bear instead of its one. Only its account's models can tell.
    pair: tuple[FoundSignature, ...] = ()

    @property
    def both_readings(self) -> tuple[FoundSignature, ...]:
        return self.signatures + self.pair

    @classmethod
    def unreadable(cls, cause: Unreadable, image_sha256: str | None = None) -> "Examination":
        return cls((), image_sha256, problem=Verdict.UNREADABLE, detail=str(cause), retry=cause.passing)


def examine(
    image: bytes | Image.Image, page: int | None, box: Box | None, search: Search, seeks_pair: bool = False
) -> Examination:
    """An image that cannot be read is a finding too, and no error."""
    image_sha256 = sha256(image) if isinstance(image, bytes) else None
    try:
        decoded = decode(image, page)
        if page is None and decoded.pages > _SIDES:
            raise Unreadable(
                f"The file has {decoded.pages} pages. List each cheque with its `page` in a manifest."
            )
        options = search.options(box and decoded.from_source(box))
        finding = find_signatures(decoded.pixels, seeks_pair=seeks_pair, **options)
    except Unreadable as cause:
        return Examination.unreadable(cause, image_sha256)
    is_card = finding.layout == "other" and bool(finding.signatures)

    def located(one: Signature) -> FoundSignature:
        return FoundSignature(
            one.ink,
            decoded.to_source(one.box),
            round(float(one.confidence), 4),
            content_of(one.ink),
            b"" if finding.problem and not is_card else sketch(one.ink).tobytes(),
        )

    detail = finding.detail and f"{finding.detail[0].upper()}{finding.detail[1:].rstrip('.')}."
    return Examination(
        tuple(map(located, finding.signatures)),
        image_sha256,
        _pixel_digest(decoded.pixels),
        finding.problem,
        detail,
        has_second_front=page is None and decoded.pages == _SIDES and not _is_back(image),
        is_card=is_card,
        pair=tuple(map(located, finding.pair)),
    )


def _is_back(image: bytes | Image.Image) -> bool:
    """Whether a file's second page is surely a cheque's back, or blank."""
    try:
        pixels = decode(image, _SIDES).pixels
    except Unreadable:
        return False
    seen = survey(pixels).look.seen
    return not flaw_of(pixels) if seen.is_blank else seen.kinds["back"] >= _SURELY_A_BACK


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_of(ink: Ink) -> str:
    return _pixel_digest(ink.pixels, seed=ink.from_cheque)


def _pixel_digest(pixels: Pixels, seed: int = 0) -> str:
    return xxhash.xxh3_128_hexdigest(pixels.ravel().data, seed=2 * pixels.shape[1] + seed)
