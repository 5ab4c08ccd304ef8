"""A signature parted from its paper."""

from dataclasses import dataclass
from typing import Literal

from paraph.types import Box, Pixels

#: Raised whenever the same pixels would give another finding. It is stored with all ink.
FINDER_VERSION = 2
#: The evenly spaced grey levels of a found signature, paper included. The store holds no others.
LEVELS = 6
#: What an image shows. `other` is a page that is neither, such as a signature card or a letter.
Layout = Literal["crop", "cheque", "other"]
Problem = Literal["poor-image", "unsigned"]


@dataclass(frozen=True, slots=True)
class Ink:
    """A cleaned signature: what the workspace stores, and all that a method ever sees."""

    #: (height, width), cropped tightly and upright. 0 is paper and 255 is full ink, whatever the pen's shade.
    pixels: Pixels
    #: It was cut from a cheque, so it has been through a cheque scanner and the removal of print.
    from_cheque: bool = False


@dataclass(frozen=True, slots=True)
class Signature:
    """One signature on a page."""

    ink: Ink
    #: In the pixels that were searched, even where the page had to be turned.
    box: Box
    #: From 0 to 1: how sure the finder is that this is a signature.
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Finding:
    """What was found on an image."""

    layout: Layout
    #: Most confident first.
    signatures: tuple[Signature, ...] = ()
    #: Why the image cannot be judged. Signatures found in spite of it are only listed.
    problem: Problem | None = None
    #: A clause that explains the problem or, without one, says what the finder doubts.
    detail: str = ""
    #: Two signatures, where a cheque's one may also be read as two or may have another beside it.
    pair: tuple[Signature, ...] = ()
