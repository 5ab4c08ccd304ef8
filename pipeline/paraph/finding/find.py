"""Find the signatures in an image."""

from dataclasses import replace
from typing import Literal

import numpy as np

from paraph.errors import Unreadable
from paraph.finding import levels
from paraph.finding.crop import is_on_a_form, why_not_one_signature, without_dust
from paraph.finding.field import SEARCHED, ChequeField, Field
from paraph.finding.form import lift_signature
from paraph.finding.lookalikes import is_blot, is_faded_cheque, is_mottled, is_typed
from paraph.finding.marks import hull_of
from paraph.finding.page import FADED, FAINTEST_PRINT, Page, survey
from paraph.finding.pose import Pose
from paraph.finding.signature import Finding, Ink, Layout, Signature
from paraph.finding.trace import Step, Trace
from paraph.finding.view import Region, View, around, clipped, moved, share_of, shift, turn
from paraph.types import Box, Floats, Pixels

#: Cheques are 6 to 8.5 inches wide. These are their widths at 200 dpi.
_CHEQUE_WIDTHS = 1200, 1700
#: On other pages, a signature's box is scaled to a longest side between these, which is about 200 dpi.
_BOX_SIZES = 300, 900
#: Pixels seen around a given box, so that a caption or rule that it cuts is recognised.
_CONTEXT = 100
#: In pixels: the longest side of stored ink, of the smallest signature that can be judged, and of a speck.
_LARGEST, _SMALLEST, _SPECK = 1000, 48, 20

_NEITHER = "the image is neither a cheque nor one cropped signature: {}. Give the signature's box or region"
_NOT_A_CHEQUE = "it has print, but not the shape of a cheque"


def find_signatures(
    pixels: Pixels,
    *,
    layout: Literal["auto", "crop", "cheque"] = "auto",
    box: Box | None = None,
    region: Region | None = None,
    trace: Trace | None = None,
) -> Finding:
    """Part the signatures in an image from its paper and print, or say why there are none.

    `pixels` are grey, with 255 for white. `box`, in pixels, or else `region` says where the signature is.
    The steps taken are appended to `trace`.
    """
    grey = View(pixels)
    finding = _search(grey, layout, box and _within(grey.box, box), region, [] if trace is None else trace)
    # Turning and enlarging can smear ink at the image's edge a pixel beyond it.
    signatures = (replace(found, box=clipped(found.box, grey.box)) for found in finding.signatures)
    return replace(finding, signatures=tuple(signatures))


def _search(
    grey: View,
    layout: Literal["auto", "crop", "cheque"],
    box: Box | None,
    region: Region | None,
    trace: Trace,
) -> Finding:
    if layout == "crop":
        part = grey.cut(box or share_of(grey.box, region or (0, 0, 1, 1)))
        return _from_crop(part, survey(part, "crop"), trace)

    page = survey(grey, None if layout == "auto" else layout)
    trace.append(Step(page.describe(), page.dark.pixels))
    if page.layout == "cheque" and page.pose and not page.flaw:
        return _from_cheque(page.dark, page.pose, box, region, trace)
    if page.layout != "cheque" and (box or region):
        return _from_box(grey, page, box or page.in_source(grey.box, region or (0, 0, 1, 1)), trace)
    if page.flaw:
        return Finding(page.layout, problem="poor-image", detail=page.flaw)
    if page.layout == "crop" and is_faded_cheque(page.marks):
        return Finding("cheque", problem="poor-image", detail=FADED)
    if reason := _NOT_A_CHEQUE if page.layout == "other" else why_not_one_signature(grey.pixels, page.marks):
        return Finding("other", problem="poor-image", detail=_NEITHER.format(reason))
    if is_typed(page.marks):
        return Finding("crop", problem="unsigned", detail="the image holds typed words, but no handwriting")
    if is_on_a_form(page.marks):
        return _from_box(grey, page, grey.box, trace)
    return _from_crop(grey, page, trace)


def _within(image: Box, box: Box) -> Box:
    """The part of `box` that is on the image. A box drawn by hand may overshoot an edge."""
    part = clipped(box, image)
    if box.x1 <= box.x0 or box.y1 <= box.y0:
        raise Unreadable(f"the box {tuple(box)} is empty: give x0, y0, x1, y1 with x0 < x1 and y0 < y1")
    if part.x1 - part.x0 < 0.8 * (box.x1 - box.x0) or part.y1 - part.y0 < 0.8 * (box.y1 - box.y0):
        raise Unreadable(f"the box {tuple(box)} lies outside the image of {image.x1} x {image.y1} pixels")
    return part


def _from_crop(grey: View, page: Page, trace: Trace) -> Finding:
    if page.flaw:
        return Finding("crop", problem="poor-image", detail=page.flaw)
    dark = page.dark
    if dark.pixels.size < grey.pixels.size and len(page.marks):
        # The canvas was reduced for the first look, which must not cost the signature its detail.
        written = grey.from_source(moved(page.marks.box(page.marks.area > 0), dark.to_source))
        part = grey.cut(written, _CONTEXT).at_most(2 * _LARGEST)
        dark = part.showing(levels.darkness(part.pixels))
    return _finding(
        "crop", dark.showing(levels.without_pattern(dark.pixels)), trace, "the image holds no writing"
    )


def _from_cheque(dark: View, pose: Pose, box: Box | None, region: Region | None, trace: Trace) -> Finding:
    zoom = min(max(pose.width, _CHEQUE_WIDTHS[0]), _CHEQUE_WIDTHS[1]) / pose.width
    to_dark = pose.to_image(zoom)
    cheque = Box(0, 0, round(zoom * pose.width), round(zoom * pose.height))
    if box:
        place = moved(box, np.linalg.inv(dark.to_source @ to_dark))
        return _from_place("cheque", dark, to_dark, place, trace)
    if region:
        return _from_place("cheque", dark, to_dark, share_of(cheque, region), trace)
    window = share_of(cheque, SEARCHED)
    view = dark.warped(to_dark, window)
    lifted = lift_signature(view, ChequeField.on(moved(cheque, shift(-window.x0, -window.y0))), trace)
    return _finding("cheque", lifted, trace, "there is no handwriting in the signature's place")


def _from_box(grey: View, page: Page, box: Box, trace: Trace) -> Finding:
    """The specimen in a box on a page that is no cheque. It counts as a crop."""
    side = max(box.x1 - box.x0, box.y1 - box.y0)
    if (flaw := survey(grey.cut(box), "crop").flaw) or side < _SMALLEST:
        return Finding("crop", problem="poor-image", detail=flaw or _too_small(side))
    part = grey.cut(box, side // 4).at_most(_BOX_SIZES[1] * 3 // 2)
    dark = part.showing(levels.without_pattern(levels.darkness(part.pixels)))
    box = part.from_source(box)
    to_dark = turn(page.angle, min(1, max(box.x1 - box.x0, box.y1 - box.y0) / _BOX_SIZES[0]))
    return _from_place("crop", dark, to_dark, moved(box, np.linalg.inv(to_dark)), trace)


def _from_place(layout: Layout, dark: View, to_dark: Floats, place: Box, trace: Trace) -> Finding:
    """The signature in a place that the user gave, on the level plane that `to_dark` lays over `dark`."""
    window = Box(place.x0 - _CONTEXT, place.y0 - _CONTEXT, place.x1 + _CONTEXT, place.y1 + _CONTEXT)
    view = dark.warped(to_dark, window)
    lifted = lift_signature(view, Field(moved(place, shift(-window.x0, -window.y0))), trace)
    return _finding(layout, lifted, trace, "there is no handwriting in the given place")


def _finding(layout: Layout, dark: View, trace: Trace, if_blank: str) -> Finding:
    """The finding for a view that holds nothing but the signature, dust and paper."""
    dark = dark.trimmed()
    pen = levels.pen_darkness(dark.pixels)
    ink = dark.showing(without_dust(levels.strength(dark.pixels, pen))).trimmed()
    side = max(ink.pixels.shape)
    if not pen or side < _SPECK:
        return Finding(layout, problem="unsigned", detail=if_blank)
    outline = hull_of(ink.pixels)
    if is_blot(ink.pixels, outline) or (layout == "cheque" and is_mottled(ink.pixels, outline)):
        return Finding(layout, problem="unsigned", detail="there is a smudge, but no writing")
    if pen < FAINTEST_PRINT:
        return Finding(layout, problem="poor-image", detail="the signature is too faint to judge")
    if side < _SMALLEST:
        return Finding(layout, problem="poor-image", detail=_too_small(side))
    stored = ink.pixels.copy() if side <= _LARGEST else levels.strength(ink.at_most(_LARGEST).pixels, 255)
    trace.append(Step("Dust is dropped, and the ink is levelled", stored))
    signature = Signature(Ink(stored, from_cheque=layout == "cheque"), around(outline, ink.to_source))
    return Finding(layout, (signature,))


def _too_small(side: int) -> str:
    return f"the signature is too coarse: it is {side} pixels long, and {_SMALLEST} are needed"
