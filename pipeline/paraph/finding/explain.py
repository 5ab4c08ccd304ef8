"""A picture of each step by which a signature was found, or was not."""

import textwrap
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paraph.finding.find import find_signatures
from paraph.finding.signature import Finding
from paraph.finding.trace import Step, Trace
from paraph.finding.view import Region, View
from paraph.types import Box, Pixels

#: In pixels: the longest side of a step's picture, the space around it, and the type.
_SIDE, _MARGIN, _TYPE = 1000, 20, 20
_REMOVED, _OUTLINE, _BACKGROUND = (235, 70, 60), (0, 110, 220), (236, 238, 241)


def explain(
    pixels: Pixels,
    *,
    layout: Literal["auto", "crop", "cheque"] = "auto",
    box: Box | None = None,
    region: Region | None = None,
) -> Image.Image:
    """Run `find_signatures` with these options, and draw its steps one under another."""
    trace: Trace = []
    finding = find_signatures(pixels, layout=layout, box=box, region=region, trace=trace)
    outcome = Step(_outcome(finding), ~pixels, boxes=tuple(found.box for found in finding.signatures))
    panels = [_panel(number, step) for number, step in enumerate([*trace, outcome], 1)]
    sheet = Image.new(
        "RGB", (_SIDE + 2 * _MARGIN, sum(panel.height for panel in panels) + _MARGIN), _BACKGROUND
    )
    top = _MARGIN
    for panel in panels:
        sheet.paste(panel, (_MARGIN, top))
        top += panel.height
    return sheet


def _outcome(finding: Finding) -> str:
    if finding.problem:
        return f"The verdict is {finding.problem}: {finding.detail}"
    places = " and ".join(str(tuple(found.box)) for found in finding.signatures)
    doubt = finding.detail and f", but {finding.detail}"
    return f"In the image as it was given, a signature is at {places}{doubt}"


def _panel(number: int, step: Step) -> Image.Image:
    picture = _picture(step)
    legend = "" if step.before is None else " (red is what goes)"
    caption = textwrap.wrap(f"{number}. {step.caption}{legend}.", 95)
    top = len(caption) * (_TYPE + 6) + 4
    panel = Image.new("RGB", (_SIDE, top + picture.height + _MARGIN), _BACKGROUND)
    ImageDraw.Draw(panel).text((0, 0), "\n".join(caption), "black", ImageFont.load_default(_TYPE))
    panel.paste(picture, (0, top))
    return panel


def _picture(step: Step) -> Image.Image:
    ink = View(step.ink).at_most(_SIDE).pixels
    colours = np.dstack([~ink] * 3)
    if step.before is not None:
        colours[
            View(step.before & ~np.where(step.ink, 255, 0).astype(np.uint8)).at_most(_SIDE).pixels > 20
        ] = _REMOVED
    picture = Image.fromarray(colours)
    zoom = max(ink.shape) / max(step.ink.shape)
    for box in step.boxes:
        corners = np.array(box) * zoom + (-2, -2, 1, 1)
        ImageDraw.Draw(picture).rectangle(corners.tolist(), outline=_OUTLINE, width=2)
    return picture
