"""A record of the steps that led to a finding, for `explain` to draw."""

from dataclasses import dataclass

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
