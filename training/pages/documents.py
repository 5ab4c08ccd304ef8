"""What is not a cheque: cropped signatures, signature cards, letters and pictures."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from training.pages import printing
from training.pages.chance import chance, count, log_uniform, noise, pick, weighted
from training.pages.hands import warped
from training.pages.pens import Pen
from training.pages.sheet import Patch, Sheet
from training.pages.signatures import signature


def crop(rng: Generator, printed: float = 0.55) -> Sheet:
    """One signature with a margin. With the chance `printed`, the paper is ruled or has type on it."""
    trace = signature(rng)
    trace[:, :2] -= trace[:, :2].min(axis=0)
    width, height = trace[:, :2].max(axis=0)
    size = min(rng.uniform(220, 600) / width, rng.uniform(130, 330) / height, 48)
    pen = Pen.random(rng)
    ink = replace(pen, width=min(pen.width * rng.uniform(1, 1.4), size / 3)).draw(
        trace * (size, size, 1), rng
    )[0]
    is_printed = chance(rng, printed)
    margin = log_uniform(rng, 3, 80) if chance(rng, 0.95) else rng.uniform(80, 450)
    left, top, right, bottom = (margin * rng.uniform(0.4, 1.6, 4)).astype(int)
    sheet = Sheet(
        rng, "crop", left + ink.shape[1] + right, top + len(ink) + bottom + count(rng, 0, 30) * is_printed
    )
    if not is_printed or chance(rng, 0.92):
        sheet.signatures.append(Patch(ink, left, top))
    elif chance(rng, 0.3):
        sheet.paste(printing.smudge(rng), 0.5, 0.5)
        return sheet
    else:
        sheet.text(0.5, 0.6, 0.85, rng.uniform(1.2, 3.5), align=0.5)
    if is_printed:
        sheet.style.type_size, sheet.style.print_darkness = rng.uniform(18, 46), rng.uniform(0.7, 1)
        for add in dict.fromkeys(
            weighted(rng, _AROUND_A_CROP) for _ in range(weighted(rng, {1: 5, 2: 3, 3: 1}))
        ):
            add(sheet, (top + len(ink) * rng.uniform(0.65, 1.05)) / sheet.height)
    return sheet


def _ruled_paper(sheet: Sheet, foot: float) -> None:
    pitch = sheet.rng.uniform(28, 80)
    sheet.style.print_darkness = sheet.rng.uniform(0.15, 0.8)
    for y in np.arange(foot * sheet.height % pitch, sheet.height, pitch):
        sheet.rule(0, 1, y / sheet.height)
    if chance(sheet.rng, 0.25):
        sheet.frame((-0.1, -0.1, 1.1, 1.1), int(sheet.width / pitch) + 1)


def _signing_line(sheet: Sheet, foot: float) -> None:
    rng = sheet.rng
    if chance(rng, 0.75):
        sheet.rule(rng.uniform(-0.3, 0.04), rng.uniform(0.96, 1.3), foot)
    else:
        sheet.frame((rng.uniform(-0.1, 0.06), rng.uniform(-0.1, 0.15), rng.uniform(0.94, 1.1), foot))
    if chance(rng, 0.6):
        sheet.text(rng.uniform(0.3, 0.7), foot + 24 / sheet.height, "signature", 0.75, align=0.5)


def _typed_name(sheet: Sheet, foot: float) -> None:
    rng = sheet.rng
    sheet.paragraph(
        rng.uniform(-0.15, 0.3), foot + rng.uniform(0, 35) / sheet.height, 0.9, count(rng, 1, 2), 1
    )


def _closing(sheet: Sheet, _: float) -> None:
    sheet.text(sheet.rng.uniform(-0.15, 0.25), sheet.rng.uniform(4, 50) / sheet.height, "closing")


def _stamped(sheet: Sheet, _: float) -> None:
    rng = sheet.rng
    sheet.paste(printing.stamp(rng), rng.random(), rng.random(), rng.uniform(0.35, 1))


def _edged(sheet: Sheet, _: float) -> None:
    """The scanner's lid, or a table, shows along one edge."""
    np.rot90(sheet.ink, count(sheet.rng, 0, 3))[: count(sheet.rng, 2, 14)] = sheet.rng.uniform(150, 255)


def _patterned(sheet: Sheet, _: float) -> None:
    sheet.shade((0, 0, 1, 1), sheet.rng.uniform(0.15, 0.45))


_AROUND_A_CROP = {
    _ruled_paper: 1.5,
    _signing_line: 3,
    _typed_name: 5,
    _closing: 3,
    _stamped: 0.8,
    _patterned: 0.5,
    _edged: 0.4,
}


def card(rng: Generator) -> Sheet:
    """Specimens in rows and columns, on a form or on bare paper. A holder often signs several times."""
    rows = weighted(rng, {1: 3, 2: 4, 3: 2, 4: 1.5, 6: 0.5})
    columns = weighted(rng, {1: 3 * (rows > 1), 2: 5, 3: 1.5, 4: 0.7 * (rows < 3)})
    head = rng.uniform(70, 420) if chance(rng, 0.88) else 20
    width = np.clip(columns * rng.uniform(380, 720), rng.uniform(750, 1100), 2200)
    foot = head + rows * rng.uniform(140, 280 - 15 * rows)
    sheet = Sheet(rng, "other", width, foot + log_uniform(rng, 25, 350))
    if head > 20:
        _head_of_card(sheet, head / sheet.height)
    if chance(rng, 0.4):
        sheet.paragraph(0.05, (foot + 40) / sheet.height, 0.8, count(rng, 1, 4), 0.8)
    if chance(rng, 0.25):
        sheet.frame((0.01, 0.02, 0.99, 0.98))
    if chance(rng, 0.15):
        sheet.paste(printing.stamp(rng), rng.random(), rng.random(), rng.uniform(0.35, 1))
    style, named = (
        weighted(rng, {"rule": 4, "frame": 4, "bare": 2}),
        rng.uniform(0.15, 0.4) * chance(rng, 0.2),
    )
    xs = np.linspace(
        0.04 + named * (columns < 3), rng.uniform(0.7 if columns == 1 else 0.94, 0.98), columns + 1
    )
    trace, line, changes = signature(rng), 24 / sheet.height, rng.random()
    for y0, y1 in pairwise(np.linspace(head, foot, rows + 1) / sheet.height):
        if xs[0] > 0.1:  # the holder's name, in letters that are no signature
            sheet.write((0.04, y0, xs[0] - 0.02, y1 - 2 * line), "capitals")
        for x0, x1 in pairwise(xs):
            if style == "frame":
                sheet.frame((x0, y0 + line / 3, x1 - 0.005, y1))
            elif style == "rule":
                sheet.rule(x0 + 0.01, x1 - 0.02, y1 - line)
            if style != "bare" and chance(rng, 0.7):
                sheet.text(x0 + 0.01, y1 if style == "rule" else y0 + 1.2 * line, "signature", 0.8)
            if len(sheet.signatures) < 2 or chance(rng, 0.85):
                trace = signature(rng) if chance(rng, changes) else trace
                area = x0 + 0.025, y0 + 0.3 * (y1 - y0), min(x1 - 0.025, x0 + 700 / width), y1 - line
                sheet.sign(area, trace=warped(trace, 0.1, rng))
    return sheet


def _head_of_card(sheet: Sheet, bottom: float) -> None:
    rng, line = sheet.rng, 55 / sheet.height
    sheet.text(rng.uniform(0.03, 0.3), line, rng.uniform(300, 650) / sheet.width, rng.uniform(1.1, 1.8))
    if chance(rng, 0.5):
        sheet.logo(0.93, 0.8 * line, 60)
    is_form = chance(rng, 0.6)
    for y in np.arange(2 * line, bottom, line):
        taken = sheet.text(0.04, y, rng.uniform(0.1, 0.3 if is_form else 0.7))
        if is_form:
            sheet.rule(0.05 + taken, 0.95, y)
            if chance(rng, 0.6):
                sheet.write((0.07 + taken, y - line, 0.8, y), pick(rng, ("capitals", "number", "name")))


def letter(rng: Generator) -> Sheet:
    sheet = Sheet(rng, "other", 1200, rng.uniform(1400, 1700))
    sheet.style.type_size = rng.uniform(17, 25)
    sheet.logo(rng.uniform(0.1, 0.9), 0.06, 80)
    sheet.paragraph(rng.uniform(0.1, 0.6), 0.12, 0.3, 4)
    y, end = 0.24, rng.uniform(0.4, 0.72)
    while y < end:
        rows = count(rng, 2, 5)
        sheet.paragraph(0.1, y, 0.85, rows, 1)
        y += (rows + 1) * 1.4 * sheet.style.type_size / sheet.height
    for x in rng.permutation([0.1, 0.55])[: weighted(rng, {1: 8, 2: 2})]:
        sheet.text(x, y + 0.01, "closing")
        sheet.paragraph(x, y + 0.08, 0.25, 2, 1)
        if chance(rng, 0.85):
            sheet.sign((x - 0.02, y + 0.005, x + 0.33, y + 0.06))
    return sheet


def picture(rng: Generator) -> Sheet:
    """Shapes, tones and textures, standing in for a photograph of anything else."""
    width = rng.uniform(400, 1200)
    sheet = Sheet(rng, "other", width, width / log_uniform(rng, 0.7, 2))
    scene = np.full(sheet.ink.shape, rng.uniform(40, 200), np.float32)
    for _ in range(count(rng, 3, 30)):
        axes = (rng.uniform(0.01, 0.3, 2) * width).astype(int).tolist()
        cv2.ellipse(
            scene, sheet.at(*rng.random(2)), axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0, 255),), -1
        )
    scene += sum(noise(rng, scene.shape, grain) * rng.uniform(0, 30) for grain in (5, 20, 120))
    sheet.ink[:] = scene.clip(0, 255)
    return sheet
