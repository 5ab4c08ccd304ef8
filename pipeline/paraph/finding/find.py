"""Find the signatures in an image."""

from dataclasses import replace
from typing import Literal

import numpy as np

from paraph.errors import Unreadable
from paraph.finding.cutting import Cleaned, Refusal, as_signature, cleaned, untouched
from paraph.finding.pairs import pair_instead, parted_anew
from paraph.finding.quality import flaw_of
from paraph.finding.signature import Finding, Layout, Signature
from paraph.finding.stacks import stacked
from paraph.finding.strips import agreed_candidates
from paraph.finding.survey import Survey, survey
from paraph.finding.trace import Trace, overview
from paraph.finding.view import Region, View, clipped, moved, share_of, share_within, union
from paraph.finding.voting import Candidate, is_same
from paraph.types import Box, Pixels

#: The confidence that a page's best candidate needs, that further ones need, and that leaves no doubt.
_FIRST, _FURTHER, _SURE = 0.5, 0.7, 0.85
#: How many signatures are looked at on any page, and judged on a cheque, where each is a try for a forger.
_MOST_ON_A_PAGE, _MOST_ON_A_CHEQUE = 24, 4
#: A candidate is in a region if this share of it is.
_WITHIN = 0.7
#: Two signatures may have kept each other's strokes if this share of one's box is in the other's.
_ENTANGLED = 0.03
#: The cleaner's doubt is told when it could not place this much ink, against the signature's.
_UNDECIDED = 0.2
#: How much more such ink an unsure candidate may have for each step of confidence.
_LEEWAY = 1.8
#: A crop is cleaned if this many cells show other ink, and stays whole unless this much of it then goes.
_CLUTTER, _WORTH_REMOVING = 3, 0.04
#: With this many such cells, it is enough that the signature has less than this share of the ink.
_MUCH_CLUTTER, _MOST_OF_IT = 8, 0.85
#: The confidence that handwriting needs in a crop with other ink.
_IN_A_CROP = 0.62
#: In pixels. A narrower cheque has too little detail to tell a forgery by.
_COARSEST_CHEQUE = 510

_BACK = "the image shows the back of a cheque"
_NO_HANDWRITING = "the image holds no writing by hand, only typed words, specks or a smudge"
_NEITHER = "the image is neither a cheque nor one cropped signature: {}. Give the signature's box or region"


def find_signatures(
    pixels: Pixels,
    *,
    layout: Literal["auto", "crop", "cheque"] = "auto",
    box: Box | None = None,
    region: Region | None = None,
    seeks_pair: bool = False,
    trace: Trace | None = None,
) -> Finding:
    """Part the signatures in an image from their paper and print, or say why there is none.

    `pixels` are grey, with 255 for white. `box`, in pixels, or else `region` says where one signature is.
    With `seeks_pair`, a cheque on which one signature is found is also read as bearing two.
    The steps taken are appended to `trace`.
    """
    grey, steps = View(pixels), [] if trace is None else trace
    box = box and _within(grey.box, box)
    if layout == "crop":
        part = grey.cut(box or share_of(grey.box, region or (0, 0, 1, 1)))
        if flaw := flaw_of(part.pixels):
            return Finding("crop", problem="poor-image", detail=flaw)
        return _finding("crop", [(untouched(part), 1)], grey.box, "the image holds no writing")

    page = survey(pixels, is_cheque=layout == "cheque")
    if trace is not None:
        trace.append(overview(page))
    found = _search(page, box, region, seeks_pair, steps)
    flaw = _unfit(page, found) if found.layout == "cheque" and found.problem != "poor-image" else ""
    return replace(found, problem="poor-image", detail=flaw, pair=()) if flaw else found


def _search(page: Survey, box: Box | None, region: Region | None, seeks_pair: bool, trace: Trace) -> Finding:
    if page.kind == "back":
        return Finding("cheque", problem="poor-image", detail=flaw_of(page.grey.pixels, page.pose) or _BACK)
    if box:
        return _in_place(page, moved(box, np.linalg.inv(page.pose.to_image)), [], trace)
    if region:
        return _in_region(page, share_of(page.pose.box, region), trace)
    if flaw := flaw_of(page.grey.pixels, page.pose, is_cheque=page.kind == "cheque"):
        return Finding(page.kind, problem="poor-image", detail=flaw)
    if page.kind == "cheque":
        return _on_cheque(page, seeks_pair, trace)
    return _in_crop(page, trace) if page.kind == "crop" else _on_other_page(page, trace)


def _within(image: Box, box: Box) -> Box:
    """The part of `box` that is on the image. A box drawn by hand may overshoot an edge."""
    if box.x1 <= box.x0 or box.y1 <= box.y0:
        raise Unreadable(f"the box {tuple(box)} is empty: give x0, y0, x1, y1 with x0 < x1 and y0 < y1")
    part = clipped(box, image)
    is_cut = part.x1 - part.x0 < 0.8 * (box.x1 - box.x0) or part.y1 - part.y0 < 0.8 * (box.y1 - box.y0)
    if is_cut or not share_within(box, image):
        raise Unreadable(f"the box {tuple(box)} lies outside the image of {image.x1} x {image.y1} pixels")
    return part


def _unfit(cheque: Survey, found: Finding) -> str:
    """Why a cheque may not be judged, though its signatures can be listed."""
    if (width := cheque.look.pose.width) < _COARSEST_CHEQUE:
        return f"the cheque is too coarse: {width} pixels wide, where {_COARSEST_CHEQUE} are needed"
    if (count := len(found.signatures)) > _MOST_ON_A_CHEQUE:
        return f"{count} signatures were found, and a cheque may bear {_MOST_ON_A_CHEQUE}"
    return ""


def _on_other_page(page: Survey, trace: Trace) -> Finding:
    inks = _all_cleaned(page, agreed_candidates(page), trace)
    signatures = _finding("other", inks, page.grey.box).signatures
    what = {0: "no signature", 1: "one signature"}.get(len(signatures), f"{len(signatures)} signatures")
    return Finding("other", signatures, "poor-image", _NEITHER.format(f"it is a page with {what} on it"))


def _on_cheque(page: Survey, seeks_pair: bool, trace: Trace) -> Finding:
    inks = _all_cleaned(page, page.candidates, trace)
    if len(inks) == 1:
        inks = _unstacked(page, *inks[0], trace) or inks
    found = _finding("cheque", inks, page.grey.box, "no signature was found on the cheque")
    match found.signatures:
        case one, other if share_within(one.box, other.box) > _ENTANGLED:
            pair = _as_pair(page, parted_anew(page, [ink for ink, _ in inks], trace), other.confidence)
            return replace(found, signatures=pair or found.signatures)
        case (one,) if seeks_pair:
            most = max((ink for ink, _ in inks), key=lambda ink: ink.amount)
            pair = _as_pair(page, pair_instead(page, most, trace), one.confidence)
            # An item's signatures are known by their boxes, so one box must not have two inks.
            return replace(found, pair=tuple(one if each.box == one.box else each for each in pair))
    return found


def _as_pair(cheque: Survey, inks: list[Cleaned], confidence: float) -> tuple[Signature, ...]:
    """Two signatures, or none."""
    signatures = _finding("cheque", [(ink, confidence) for ink in inks], cheque.grey.box).signatures
    return signatures if len(signatures) == 2 else ()


def _all_cleaned(page: Survey, candidates: list[Candidate], trace: Trace) -> list[tuple[Cleaned, float]]:
    return [
        (cleaned(page.grey, page.pose, each.box, trace), each.confidence) for each in _believed(candidates)
    ]


def _unstacked(cheque: Survey, ink: Cleaned, confidence: float, trace: Trace) -> list[tuple[Cleaned, float]]:
    """Each of two stacked signatures, cleaned on its own, if `ink` turns out to hold two."""
    to_sheet = np.linalg.inv(cheque.pose.to_image) @ ink.dark.to_source
    boxes = [moved(box, to_sheet) for box in stacked(ink.dark, cheque.pose.height)]
    return [(cleaned(cheque.grey, cheque.pose, box, trace), confidence) for box in boxes]


def _believed(candidates: list[Candidate]) -> list[Candidate]:
    ranked = enumerate(candidates[:_MOST_ON_A_PAGE])
    return [each for rank, each in ranked if each.confidence >= (_FURTHER if rank else _FIRST)]


def _in_crop(page: Survey, trace: Trace) -> Finding:
    """A crop goes through the cleaner only if it needs to, so that a clean one cannot come to harm."""
    ink, clutter = untouched(page.grey), page.look.seen.clutter
    if clutter >= _CLUTTER:
        boxes = [each.box for each in page.candidates if each.confidence >= _IN_A_CROP]
        if not boxes:
            return Finding("crop", problem="unsigned", detail=_NO_HANDWRITING)
        without_print = cleaned(page.grey, page.pose, union(*boxes), trace)
        # The cleaner does not see print that lies far from the signature.
        lies_apart = clutter >= _MUCH_CLUTTER and without_print.amount < _MOST_OF_IT * ink.amount
        ink = without_print if lies_apart or without_print.removed >= _WORTH_REMOVING else ink
    return _finding("crop", [(ink, 1)], page.grey.box, "the image holds no writing")


def _in_region(page: Survey, region: Box, trace: Trace) -> Finding:
    """The cleaner sees best at a signature's own scale, and a region may be far larger, or hold two."""
    within = [each.box for each in _believed(page.candidates) if share_within(each.box, region) > _WITHIN]
    return _in_place(page, region, within, trace)


def _in_place(page: Survey, place: Box, boxes: list[Box], trace: Trace) -> Finding:
    """What is in a place on the upright sheet, or in `boxes` there. Off a cheque it counts as a crop."""
    layout: Layout = "cheque" if page.kind == "cheque" else "crop"
    if flaw := flaw_of(page.grey.covering(page.pose.to_image, place).pixels):
        return Finding(layout, problem="poor-image", detail=flaw)
    inks = [(cleaned(page.grey, page.pose, box, trace), 1.0) for box in boxes or [place]]
    return _finding(layout, inks, page.grey.box, "there is no handwriting in the given place")


def _finding(layout: Layout, inks: list[tuple[Cleaned, float]], image: Box, if_blank: str = "") -> Finding:
    """The finding for some cleaned inks, each with the detector's confidence in it."""
    signatures: list[Signature] = []
    refusals, doubts = [], []
    for ink, confidence in inks:
        if confidence < _SURE and ink.undecided > _LEEWAY * (confidence - _FIRST) + _UNDECIDED / 2:
            continue  # neither network believes in it
        found = as_signature(ink.dark, image, confidence, from_cheque=layout == "cheque")
        if isinstance(found, Refusal):
            refusals.append(found)
        elif not any(is_same(found.box, other.box) for other in signatures):
            signatures.append(found)
            doubts.append(_doubt(ink, confidence))
    if signatures:
        return Finding(layout, tuple(signatures), detail=doubts[0])
    first, *_ = *refusals, Refusal("unsigned", "")
    return Finding(layout, problem=first.problem, detail=first.detail or if_blank)


def _doubt(ink: Cleaned, confidence: float) -> str:
    if confidence < _SURE:
        return "the finder is unsure that what it found is the signature"
    if ink.undecided > _UNDECIDED:
        return "the finder is unsure which strokes are the signature's, as other ink crosses it"
    return ""
