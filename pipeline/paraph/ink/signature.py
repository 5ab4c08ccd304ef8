"""A signature parted from its paper."""

from dataclasses import dataclass
from typing import Literal

from paraph.types import Box, Pixels

#: The evenly spaced grey levels of a found signature, paper included. The store holds no others.
LEVELS = 6
#: What an image shows. `other` is a page that is neither, such as a signature card or a letter.
Layout = Literal["crop", "cheque", "other"]


@dataclass(frozen=True, slots=True)
class Ink:
    """A cleaned signature: what the workspace stores, and all that a method ever sees."""

    #: (height, width), cropped tightly and upright. 0 is paper and 255 is full ink, whatever the pen's shade.
    pixels: Pixels
    #: It was cut from a cheque, so it has been through a cheque scanner and the removal of print.
    from_cheque: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    """What was found on an image: a signature, or the reason why there is none."""

    layout: Layout
    ink: Ink | None = None
    #: In the pixels that were searched, even where the page had to be turned.
    box: Box | None = None
    problem: Literal["poor-image", "unsigned"] | None = None
    detail: str = ""
