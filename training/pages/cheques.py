"""Whole cheques: fronts with all that gets onto them, substitute checks, and backs."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding.view import share_within
from paraph.types import Pixels
from training.pages import layouts, printing
from training.pages.chance import chance, count, log_uniform, pick, weighted
from training.pages.hands import SCRIPTS, Hand, curve, turned
from training.pages.patterns import pattern
from training.pages.pens import Pen
from training.pages.sheet import Area, Patch, Sheet

_LAYOUTS = {
    layouts.american: 38,
    layouts.commonwealth: 32,
    layouts.continental: 14,
    layouts.iberian: 7,
    layouts.voucher: 13,
}


def front(rng: Generator) -> Sheet:
    layout = weighted(rng, _LAYOUTS)
    script = "latin" if layout is layouts.american or chance(rng, 0.4) else weighted(rng, SCRIPTS)
    sheet = _blank(rng, script)
    sheet.mirrored = layout is not layouts.american and chance(rng, 0.55 if script == "arabic" else 0.05)
    place = layout(layouts.Form(sheet))
    if chance(rng, 0.94):
        layouts.code_line(sheet, rng.uniform(max(0.88, place[3] + 0.07), 0.96))
    _sign(sheet, place, is_american=layout is layouts.american)
    _decorate(sheet, place)
    if chance(rng, 0.22):
        sheet.ornament_beside(sheet.signatures[0].box if sheet.signatures else sheet.box(place))
    _handle(sheet, place)
    return _mounted(sheet) if chance(rng, 0.14) else sheet


def _blank(rng: Generator, script: str = "latin") -> Sheet:
    width = rng.uniform(1150, 1650)
    sheet = Sheet(rng, "cheque", width, width / np.clip(rng.normal(2.25, 0.22), 1.7, 3), script)
    deepest = 0.25 if sheet.is_tidy else 0.5
    if chance(rng, 0.6):
        sheet.shade((0, 0, 1, pick(rng, (1, rng.uniform(0.8, 0.9)))), log_uniform(rng, 0.05, deepest))
    for _ in range(weighted(rng, {0: 6, 1: 3, 2: 1})):
        x, y = rng.uniform(-0.3, 0.8, 2)
        sheet.shade(
            (x, y, x + rng.uniform(0.35, 1), y + rng.uniform(0.35, 0.6)), log_uniform(rng, 0.08, deepest)
        )
    return sheet


def _sign(sheet: Sheet, place: Area, *, is_american: bool) -> None:
    """Print the place for one or two signatures, and sign none, one or both.

    American forms give each signer a line, one above the other. Elsewhere two mostly share one place.
    """
    rng = sheet.rng
    x0, y0, x1, y1 = place
    places = [place]
    if chance(rng, 0.25 if is_american else 0.08):
        middle = y1 - rng.uniform(0.09, 0.17)
        places = [(x0, middle - 0.01, x1, y1), (x0, middle - 0.14, x1, middle)]
    elif chance(rng, 0.04 if is_american else 0.2):
        width, gap = rng.uniform(0.13, 0.25), rng.uniform(-0.005, 0.04)
        x1 = max(x1, 2 * width + gap + 0.02)
        if not sheet.is_free((x1 - 2 * width - gap, y1 - 0.12, x0, y1 - 0.04)):
            width = max(0.13, (x1 - x0) / 2)
        places = [(x1 - width, y0, x1, y1), (x1 - 2 * width - gap, y0, x1 - width - gap, y1)]
    elif chance(rng, 0.06 if is_american else 0.3):  # a small place in the very corner
        x1 = rng.uniform(0.94, 0.995) if x1 > 0.85 else x1
        places = [(x1 - rng.uniform(0.09, 0.2), max(y0, y1 - rng.uniform(0.09, 0.2)), x1, y1)]
    style = weighted(rng, {"rule": 120 if is_american else 30, "frame": 9, "bare": 14 if is_american else 40})
    shared = len(places) == 2 and places[0][3] == places[1][3] and not is_american and chance(rng, 0.75)
    for area in [place] if shared else places:
        _print_place(sheet, area, style)
    signers = weighted(rng, {0: 18, 1: 82} if len(places) == 1 else {0: 4, 1: 12, 2: 84})
    if places == [place] and chance(rng, 0.45):  # some sign far larger than the form expects
        places = [(x0 - rng.uniform(0, 0.09), y1 - rng.uniform(0.2, 0.34), x1, y1)]
    for index in rng.permutation(len(places))[:signers]:
        _sign_clear_of_others(
            sheet, places[index], least=0.7 if len(places) == 2 else pick(rng, (0.3, 0.6, 0.7))
        )
    if not signers and chance(rng, 0.4):
        sheet.paste(printing.smudge(rng), rng.uniform(x0, x1), rng.uniform(y0, y1), rng.uniform(0.5, 1))
    if not sheet.is_tidy and chance(rng, 0.2):  # a tint that a bitonal scanner breaks into specks
        sheet.shade((x0, rng.uniform(min(y0, y1 - 0.06), y1 - 0.06), x1, y1), rng.uniform(0.2, 0.5))


def _sign_clear_of_others(sheet: Sheet, area: Area, least: float) -> None:
    """A second signer may cross the first signature, but does not sign on top of it."""
    for _ in range(4):
        new = sheet.sign(area, least).box
        earlier = (patch.box for patch in sheet.signatures[:-1])
        if all(max(share_within(new, box), share_within(box, new)) < 0.45 for box in earlier):
            return
        sheet.signatures.pop()


def _print_place(sheet: Sheet, area: Area, style: str) -> None:
    rng = sheet.rng
    x0, y0, x1, y1 = area
    if style == "rule":
        sheet.rule(x0, x1, y1)
    elif style == "frame":
        sheet.frame((x0, y0, x1, y1 + 0.02))
    align = pick(rng, (0, 0.5, 0.5, 1, 1))
    x, size = x0 + align * (x1 - x0), rng.uniform(0.55, 1.35)
    below = y1 + 1.1 * size * sheet.style.type_size / sheet.height
    caption = weighted(rng, {"below": 34, "named": 18, "within": 14, "before": 10, "none": 24})
    if caption == "below":
        sheet.text(
            x, below, "signature" if chance(rng, 0.6) else (x1 - x0) * rng.uniform(0.4, 1), size, align
        )
        sheet.paragraph(x, 2 * below - y1, x1 - x0, weighted(rng, {0: 7, 1: 2, 2: 1}), 0.7 * size, align)
    elif caption == "named":  # the holder, and then a caption
        sheet.text(x, below - rng.uniform(0, 0.04), min(x1 - x0, rng.uniform(0.08, 0.2)), min(size, 1), align)
        sheet.text(x, below + 0.045, "signature", 0.65, align)
    elif caption == "within":
        sheet.text(x1, y1 - 0.01, "signature", size, align=1)
    elif caption == "before":
        sheet.text(x0 + rng.uniform(0, 0.04), y1, "signature", size, align=1)
    if chance(rng, 0.28):  # the holder's name, which the signature often crosses
        sheet.paragraph(
            x, y0 + rng.uniform(0.02, 0.12), x1 - x0, count(rng, 1, 2), rng.uniform(0.7, 1.2), align
        )


def _decorate(sheet: Sheet, place: Area) -> None:
    """Borders, small print, logos, barcodes and watermarks."""
    rng = sheet.rng
    if chance(rng, 0.5):
        _border(sheet)
    for _ in range(count(rng, 2, 12)):
        x, y = rng.uniform(0.05, 0.95), rng.uniform(0.05, 0.9)
        on_place = place[0] - 0.1 < x < place[2] + 0.05 and place[1] < y < place[3]
        if not sheet.is_free((x - 0.06, y - 0.05, x + 0.06, y + 0.05)) or (on_place and chance(rng, 0.75)):
            continue
        thing = weighted(rng, {"text": 5, "logo": 4, "barcode": 1 - 0.7 * on_place, "rosette": 0.7})
        if thing == "text":
            sheet.paragraph(x, y, rng.uniform(0.06, 0.25), count(rng, 1, 3), rng.uniform(0.5, 1.2), 0.5)
        elif thing == "logo":
            sheet.logo(x, y, log_uniform(rng, 22, 70 if on_place else 150))
        elif thing == "barcode":
            sheet.paste(np.rot90(printing.barcode(rng), int(chance(rng, 0.3))), x, y)
        else:
            sheet.paste(_rosette(rng), x, y, rng.uniform(0.2, 0.8))
    for edge in (0.02, 0.98):
        if chance(rng, 0.22):
            is_code = chance(rng, 0.45)
            ink = printing.barcode(rng)[:1] if is_code else printing.text(rng, 36)[0]
            ink = printing.resized(
                ink, sheet.height * rng.uniform(0.3, 0.8), rng.uniform(12, 24 + 20 * is_code)
            )
            sheet.paste(np.rot90(ink), edge + rng.normal(0, 0.008), rng.uniform(0.4, 0.65))
    if chance(rng, 0.25):
        ink = printing.logo(rng) if chance(rng, 0.5) else printing.phrase(rng, "stamp")[0]
        zoom = min(rng.uniform(100, 380) / len(ink), 900 / ink.shape[1])
        mark = printing.rotated(
            printing.resized(ink, zoom * ink.shape[1], zoom * len(ink)), pick(rng, (0, 0, 20))
        )
        sheet.paste(
            mark,
            rng.uniform(0.3, 0.8),
            rng.uniform(0.35, 0.7),
            rng.uniform(0.08, 0.2 if sheet.is_tidy else 0.35),
        )


def _border(sheet: Sheet) -> None:
    rng = sheet.rng
    inset, wide = count(rng, 0, 22), pick(rng, (1, 2, 3, 5, count(rng, 8, 32), count(rng, 8, 32)))
    band = np.zeros_like(sheet.ink)
    bottom = sheet.height - inset if chance(rng, 0.8) else int(0.87 * sheet.height)
    band[inset:bottom, inset : sheet.width - inset] = 255 * rng.uniform(0.35, 1)
    band[inset + wide : bottom - wide, inset + wide : sheet.width - inset - wide] = 0
    if wide > 5 and chance(rng, 0.7):
        band = np.asarray(cv2.multiply(band, ~pattern(rng, band.shape), scale=1 / 255), np.uint8)
    Patch(band, 0, 0).on(sheet.ink)


def _rosette(rng: Generator) -> Pixels:
    """An engraved ornament, whose loops are too regular for a hand."""
    radius, petals = count(rng, 35, 110), rng.uniform(5, 24)
    time = np.linspace(0, 2 * np.pi * count(rng, 2, 6), 1500)
    inner = rng.uniform(0.15, 0.5)
    path = radius * (1 + 1j + (1 - inner) * np.exp(1j * time) + inner * np.exp(1j * petals * time))
    points = np.column_stack([path.real, path.imag]).astype(np.int32)
    return np.asarray(
        cv2.polylines(np.zeros((2 * radius + 1,) * 2, np.uint8), [points], False, (255,)), np.uint8
    )


def _handle(sheet: Sheet, place: Area) -> None:
    """What tellers and machines add: crossings, stamps, notes, ticks and sprayed numbers."""
    rng = sheet.rng
    if chance(rng, 0.22):
        _cross(sheet)
    for _ in range(weighted(rng, {0: 85, 1: 15} if sheet.is_tidy else {0: 48, 1: 42, 2: 10})):
        x0, y0, x1, y1 = place if chance(rng, 0.55) else (0.1, 0.1, 0.9, 0.9)
        sheet.paste(
            printing.stamp(rng),
            rng.uniform(x0 - 0.05, x1),
            rng.uniform(y0, y1),
            min(1, rng.uniform(0.35, 1.3)),
        )
    if sheet.is_tidy:
        return
    sheet.style = replace(sheet.style, hand=Hand.random(rng), pen=Pen.random(rng))
    for _ in range(weighted(rng, {0: 50, 1: 38, 2: 12})):
        x, y = rng.uniform(0.05, 0.7), rng.uniform(0.1, 0.8)
        if not (place[0] - 0.25 < x < place[2] and place[1] - 0.05 < y < place[3] + 0.12):
            sheet.write((x, y - 0.1, x + 0.22, y), pick(rng, ("number", "number", "capitals", "word")))
    if chance(rng, 0.2):
        tick = [(0, -1), (0.7, 0), (0.7, 0), (rng.uniform(2, 5), -rng.uniform(2, 4))]
        ring = [(2, -1.5), (-3, -1.3), (-4, 0.5), (0, 1.5), (4, 0.3), (1, -1.8)]
        x, y = sheet.at(rng.uniform(0.1, 0.9), rng.uniform(0.15, 0.55))
        sheet.draw(curve(np.array(pick(rng, (tick, ring))), rng), x, y, rng.uniform(15, 35))
    if chance(rng, 0.1):
        sheet.text(rng.uniform(0.1, 0.6), rng.uniform(0.1, 0.9), rng.uniform(0.3, 0.5), rng.uniform(0.9, 1.4))


def _cross(sheet: Sheet) -> None:
    """Two parallel lines across the upper left corner, drawn or printed, with a few words between them."""
    rng = sheet.rng
    length, gap, angle = rng.uniform(170, 330), rng.uniform(25, 55), rng.uniform(0.45, 1.1)
    x, y = (
        rng.uniform(0, 90) + rng.uniform(0, 500) * chance(rng, 0.2),
        length * np.sin(angle) + rng.uniform(-20, 30),
    )
    if chance(rng, 0.45):
        ink = np.pad(
            printing.resized(printing.phrase(rng, "stamp")[0], 0.6 * length, 0.5 * gap), ((9, 9), (60, 60))
        )
        ink[:2] = ink[-2:] = 255
        Patch(printing.rotated(ink, np.degrees(angle)), int(x) - 20, -10).on(sheet.ink)
        return
    size = gap / 2.6
    parts = [
        curve(np.array([(0, v), (length / size / 2, v + 0.1), (length / size, v)]), rng) for v in (0.5, -2.1)
    ]
    if chance(rng, 0.6):
        parts.append(np.add(Hand.random(rng).line(rng, length / size - 2, "word"), (1, 0, 0)))
    sheet.draw(turned(np.concatenate(parts), angle), x, y, size)


def _mounted(cheque: Sheet) -> Sheet:
    """The cheque as a part of its image: in a substitute check, beside its stub, or within a margin."""
    rng = cheque.rng
    kind = weighted(rng, {"substitute": 4, "stub": 2, "margin": 4})
    zoom = rng.uniform(0.64, 0.76) if kind == "substitute" else rng.uniform(0.8, 0.95)
    aspect = rng.uniform(2.2, 2.4) if kind == "substitute" else cheque.width / cheque.height
    height = max(cheque.width / aspect, zoom * cheque.height + 2)
    sheet = Sheet(rng, "cheque", cheque.width, zoom * cheque.height + 2 if kind == "stub" else height)
    across, down = (rng.random(), rng.random()) if kind == "margin" else (0.95, rng.uniform(0.2, 0.6))
    x, y = int(across * (1 - zoom) * sheet.width), int(down * (sheet.height - zoom * cheque.height))
    sheet.inset(cheque, x, y, zoom)
    spare = x / sheet.width
    if kind == "substitute":
        sheet.paragraph(0.02, 0.1, spare - 0.04, count(rng, 2, 4), 1.1)
        sheet.paragraph(0.02, 0.42, spare - 0.09, count(rng, 3, 6), 0.8)
        sheet.paste(np.rot90(printing.resized(printing.text(rng, 24)[0], 380, 24)), spare - 0.025, 0.55)
        layouts.code_line(sheet, 0.94)
    elif kind == "stub":
        for row in np.linspace(0.2, 0.85, count(rng, 3, 6)):
            sheet.rule(0.01, spare - 0.01, row)
            if chance(rng, 0.6):
                sheet.write((0.01, row - 0.1, spare, row), pick(rng, ("number", "name")))
    return sheet


def back(rng: Generator) -> Sheet:
    """Endorsements and banks' stamps, mostly across the sheet's short side."""
    sheet = _blank(rng)
    sheet.kind = "back"
    end = Sheet(rng, "back", sheet.height, sheet.width)
    if chance(rng, 0.8):
        end.text(0.05, 0.035, "back", 0.85)
        rows = np.arange(1, count(rng, 2, 5)) * rng.uniform(0.045, 0.07) + 0.03
        for y in rows:
            end.rule(0.04, 0.96, y)
        end.text(0.5, rows[-1] + 0.02, 0.85, 0.7, align=0.5)
    if chance(rng, 0.7):
        end.sign((0.05, 0.02, 0.95, rng.uniform(0.08, 0.14))).on(end.ink)
    for y in np.arange(count(rng, 0, 2)) * 0.06 + 0.18:
        end.write((0.1, y - 0.06, 0.9, y), pick(rng, ("number", "word")))
    if chance(rng, 0.4):
        y = rng.uniform(0.5, 0.8)
        end.frame((0.06, y, 0.94, y + 0.17))
        end.paragraph(0.09, y + 0.025, 0.8, 9, 0.6)
    Patch(np.rot90(end.ink, pick(rng, (1, 3))), 0, 0).on(sheet.ink)
    for _ in range(count(rng, 0, 3)):
        x, y = rng.uniform(0.15, 0.65), rng.uniform(0.15, 0.85)
        if chance(rng, 0.6):
            sheet.paragraph(x, y, rng.uniform(0.2, 0.45), count(rng, 1, 4), rng.uniform(0.9, 1.3))
        else:
            sheet.paste(printing.stamp(rng), x, y, rng.uniform(0.4, 1))
    if chance(rng, 0.2):
        x, y = rng.uniform(0.2, 0.55), rng.uniform(0.3, 0.6)
        sheet.write((x, y - 0.12, x + 0.3, y), "number")
        sheet.sign((x, y, x + 0.3, y + 0.22)).on(sheet.ink)
    sheet.signatures = []  # an endorsement is not the drawer's signature
    return sheet
