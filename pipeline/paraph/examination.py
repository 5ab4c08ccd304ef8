"""From the bytes of an image to the signature on it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import xxhash

from paraph.archive.images.decode import decode
from paraph.errors import ParaphError, Unreadable
from paraph.features.copies.compare import sketch
from paraph.finding.find import find_signatures
from paraph.finding.signature import Ink
from paraph.types import Box, Pixels
from paraph.verdicts import Verdict

#: A cheque has a front and a back. A longer file may hold other cheques, which must not go unseen.
_SIDES = 2


@dataclass(frozen=True)
class Search:
    """What the user says about where signatures are."""

    layout: str = "auto"
    region: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.layout not in ("auto", "crop", "cheque"):
            raise ParaphError(f"The layout is auto, crop or cheque, not {self.layout!r}.")
        if self.region is not None:
            x0, y0, x1, y1 = self.region if len(self.region) == 4 else (0, 0, 0, 0)
            if not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
                raise ParaphError(
                    "The region is X0,Y0,X1,Y1 as fractions of the page, such as 0.5,0.5,1,0.9."
                )

    def options(self, box: Box | None) -> dict[str, Any]:
        return {"layout": self.layout, "region": self.region and tuple(self.region), "box": box}


@dataclass(frozen=True)
class Examination:
    """A signature, or the verdict that the image alone leads to."""

    ink: Ink | None = None
    #: In the upright source image's pixels.
    found: Box | None = None
    image_sha256: str | None = None
    #: Digests of the page's pixels and of the ink, which no lossless change of format moves.
    image: str = ""
    content: str = ""
    sketch: bytes = b""
    problem: str | None = None
    detail: str = ""
    retry: bool = False

    @classmethod
    def unreadable(cls, cause: Unreadable, data: bytes | None = None) -> "Examination":
        return cls(
            image_sha256=None if data is None else sha256(data),
            problem=Verdict.UNREADABLE,
            detail=str(cause),
            retry=cause.passing,
        )


def examine(data: bytes, page: int | None, box: Box | None, search: Search) -> Examination:
    try:
        sheet = decode(data, page)
        finding = find_signatures(sheet.pixels, **search.options(box and sheet.from_source(box)))
        if finding.signatures and page is None and sheet.pages > _SIDES:
            raise Unreadable(
                f"The file has {sheet.pages} pages. List each cheque with its `page` in a manifest."
            )
    except Unreadable as cause:
        return Examination.unreadable(cause, data)
    first = finding.signatures[0] if finding.signatures and not finding.problem else None
    ink = first.ink if first else None
    return Examination(
        ink=ink,
        found=sheet.to_source(first.box) if first else None,
        image_sha256=sha256(data),
        image=_pixel_digest(sheet.pixels),
        content=content_of(ink) if ink else "",
        sketch=sketch(ink).tobytes() if ink else b"",
        problem=finding.problem,
        detail=finding.detail[:1].upper() + finding.detail[1:].rstrip(".") + "." if finding.detail else "",
    )


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_of(ink: Ink) -> str:
    return _pixel_digest(ink.pixels, seed=ink.from_cheque)


def _pixel_digest(pixels: Pixels, seed: int = 0) -> str:
    return xxhash.xxh3_128_hexdigest(pixels.ravel().data, seed=2 * pixels.shape[1] + seed)
