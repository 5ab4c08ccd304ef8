"""A record of the steps that led to a finding, for `explain` to draw."""

from dataclasses import dataclass

from paraph.finding import levels
from paraph.finding.survey import Survey
from paraph.finding.view import moved, stretch
from paraph.types import Box, Pixels


@dataclass(frozen=True, slots=True)
class Step:
    caption: str
    #: What is left after this step. 0 is paper.
    ink: Pixels
    #: What the step began with, if it removed something.
    before: Pixels | None = None
    boxes: tuple[Box, ...] = ()


#: Steps are appended in order. They share their arrays with the search, which never writes to them again.
Trace = list[Step]

_KINDS = {
    "crop": "a cropped signature",
    "cheque": "a cheque",
    "back": "the back of a cheque",
    "other": "neither a cheque nor a crop",
}


def overview(page: Survey) -> Step:
    """The upright sheet, with the detector's boxes on it."""
    pose = page.pose.zoomed(min(1, 1000 / max(page.pose.width, page.pose.height)))
    part = page.grey.covering(pose.to_image, pose.box)
    dark = part.showing(levels.darkness(part.pixels)).warped(pose.to_image, pose.box).pixels
    zooming = stretch((page.pose.height, page.pose.width), dark.shape)
    lying = "" if page.kind == "crop" else f", turned {page.pose.degrees:z.0f} degrees clockwise"
    sure = ", ".join(f"{each.confidence:.0%}" for each in page.candidates)
    seen = f"boxes what may be signatures, with a confidence of {sure}" if sure else "sees no signature"
    boxes = tuple(moved(each.box, zooming) for each in page.candidates)
    return Step(f"This is {_KINDS[page.kind]}{lying}. The detector {seen}", dark, boxes=boxes)
