"""The printed layouts of cheques in several traditions. Each fills in its fields and says where to sign."""

import numpy as np

from training.pages import printing
from training.pages.chance import chance, count, pick, weighted
from training.pages.hands import Content
from training.pages.sheet import Area, Sheet


class Form:
    """A cheque whose entries are all "written", "typed" or left "blank"."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.rng = sheet, sheet.rng
        self.entries = weighted(self.rng, {"written": 72, "typed": 22, "blank": 6})
        self.letters: Content = weighted(self.rng, {"word": 6, "name": 2, "capitals": 2})
        self.ruled = chance(self.rng, 0.5 if self.entries == "typed" else 0.9)

    def enter(self, area: Area, content: Content | None = None, *, ruled_off: bool = False) -> None:
        x0, _, x1, y1 = area
        if self.entries == "blank" or chance(self.rng, 0.05):
            return
        if self.entries == "written" or chance(self.rng, 0.04):
            self.sheet.write(area, content or self.letters, ruled_off=ruled_off)
        else:
            what = "number" if content == "number" else (x1 - x0) * self.rng.uniform(0.3, 0.9)
            self.sheet.text(x0 + 0.01, y1 - 0.015, what, self.rng.uniform(1, 1.5))

    def line(self, x0: float, x1: float, y: float, caption: str = "", content: Content | None = None) -> None:
        """A caption, and a line after it with its entry."""
        taken = min(self.sheet.text(x0, y, caption, 0.9) + 0.008, (x1 - x0) / 2) if caption else 0
        if self.ruled:
            self.sheet.rule(x0 + taken * chance(self.rng, 0.7), x1, y + 0.006)
        self.enter((x0 + taken, y - 0.12, x1, y), content, ruled_off=not content and chance(self.rng, 0.3))

    def figures(self, x0: float, x1: float, y: float) -> None:
        height = self.rng.uniform(0.08, 0.14)
        self.sheet.text(x0 - 0.006, y - 0.02, "currency", self.rng.uniform(1.1, 2), align=1)
        if chance(self.rng, 0.72):
            self.sheet.frame((x0, y - height, x1, y + 0.01))
        elif self.ruled:
            self.sheet.rule(x0, x1, y)
        self.enter((x0 + 0.01, y - height, x1, y - 0.01), "number")

    def date_cells(self, x1: float, y: float) -> None:
        cells = pick(self.rng, (6, 8))
        x0 = x1 - cells * self.rng.uniform(0.022, 0.036)
        self.sheet.frame((x0, y - 0.08, x1, y), cells)
        self.sheet.text(x0, y + 0.04, x1 - x0, 0.7)
        self.sheet.text(x0 - 0.01, y - 0.02, "date", 0.9, align=1)
        self.enter((x0, y - 0.08, x1, y - 0.01), "number")

    def bank(self, x: float, y: float) -> None:
        side = self.rng.uniform(45, 120) * chance(self.rng, 0.8)
        if side:
            self.sheet.logo(x + side / 2 / self.sheet.width, y + 0.01, side)
        x += 1.15 * side / self.sheet.width
        if chance(self.rng, 0.12):  # a name in a script typeface
            self.sheet.write((x, y - 0.1, x + 0.22, y + 0.01), "name")
        else:
            self.sheet.text(x, y, self.rng.uniform(0.1, 0.3), self.rng.uniform(1.1, 2.4))
        self.sheet.paragraph(x, y + 0.05, 0.2, count(self.rng, 0, 3), 0.7)


def american(form: Form) -> Area:
    """Payee and amount in the middle, a memo at the lower left and the signature beside it."""
    sheet, rng = form.sheet, form.rng
    left, right, top, pitch, foot = rng.uniform((0.02, 0.9, 0.3, 0.1, 0.73), (0.08, 0.98, 0.46, 0.16, 0.86))
    sheet.paragraph(left + rng.uniform(0, 0.08), rng.uniform(0.08, 0.14), 0.26, count(rng, 1, 4), 1.05)
    sheet.text(right, rng.uniform(0.08, 0.14), "number", rng.uniform(1, 1.7), align=1)
    form.line(
        rng.uniform(0.52, 0.68), rng.uniform(0.82, right), top - rng.uniform(0.12, 0.18), "date", "number"
    )
    split = rng.uniform(0.7, 0.79)
    form.line(left, split - 0.035, top, "payee")
    form.figures(split, right, top)
    form.line(left, split + 0.04, top + pitch)
    sheet.text(split + 0.045, top + pitch, "amount")
    if chance(rng, 0.5):
        x, y = rng.uniform(0.86, right - 0.02), top + pitch + rng.uniform(-0.03, 0.12)
        sheet.logo(x, y, rng.uniform(24, 50))
        sheet.paragraph(x + 0.02, y, 0.06, count(rng, 0, 3), 0.45)
    if chance(rng, 0.8):
        form.bank(left, min(top + pitch + 0.09, foot - 0.1))
    start = rng.uniform(0.48, 0.68)
    if chance(rng, 0.85):
        form.line(left, min(start - 0.04, rng.uniform(0.36, 0.5)), foot, "memo", pick(rng, ("word", "name")))
    return start, max(top + pitch + 0.02, foot - 0.26), right, foot


def commonwealth(form: Form) -> Area:
    """As in Britain, South and East Asia and Africa: long lines, a box at the right and the holder's name."""
    sheet, rng = form.sheet, form.rng
    left, right, top, pitch, foot = rng.uniform((0.02, 0.9, 0.22, 0.08, 0.68), (0.1, 0.98, 0.37, 0.12, 0.85))
    form.bank(left + 0.12 * chance(rng, 0.3), rng.uniform(0.07, 0.13))
    if chance(rng, 0.65):
        form.date_cells(right, top - rng.uniform(0.1, 0.14))
    else:
        form.line(0.68, right, top - 0.11, "date", "number")
    split = rng.uniform(0.66, 0.77)
    form.line(left, right, top, "payee")
    sheet.text(right, top - 0.01, "amount", 0.85, align=1)
    form.line(left, pick(rng, (right, split - 0.05)), top + pitch, "amount")
    form.line(left, split - 0.05, top + 2 * pitch)
    figures = top + pitch * rng.uniform(1.2, 2.3)
    form.figures(split, right, figures)
    if chance(rng, 0.5):
        y = top + 2 * pitch + 0.04
        sheet.frame((left, y, left + rng.uniform(0.25, 0.4), y + 0.08))
        sheet.text(left + 0.01, y + 0.06, 0.25, 1.2)
    sheet.paragraph(left + rng.uniform(0, 0.2), foot - rng.uniform(0, 0.08), 0.3, count(rng, 0, 2))
    return rng.uniform(0.55, 0.74), max(figures + 0.02, foot - 0.3), right, foot


def continental(form: Form) -> Area:
    """As in France, North Africa and the Middle East: the place and date stand just above the signature."""
    sheet, rng = form.sheet, form.rng
    left, right, top, pitch, foot = rng.uniform((0.02, 0.93, 0.2, 0.07, 0.78), (0.06, 0.99, 0.3, 0.1, 0.88))
    form.bank(rng.uniform(left, 0.3), rng.uniform(0.06, 0.1))
    split = rng.uniform(0.7, 0.78)
    for row in range(3):
        form.line(left, split - 0.05, top + row * pitch, ("payee", "", "date")[row])
    figures = top + pitch * rng.uniform(-1, 1.8)
    form.figures(split, right, figures)
    dated = max(figures + 0.09, rng.uniform(0.38, 0.52))
    form.line(split - 0.02, right, dated, "date", "name")
    form.line(split - 0.02, right, dated + 0.08, "date", "number")
    below = top + 2 * pitch + 0.09
    start = weighted(rng, {split - 0.03: 7, 0.4: 1.5, left: 1.5})
    for x in (left, 0.38, split):
        if abs(x - start) > 0.1:
            sheet.paragraph(
                x + 0.01, max(below, dated + 0.15) if x == split else below, 0.22, count(rng, 2, 5), 0.8
            )
            if x < split and chance(rng, 0.4):
                sheet.frame((x, below - 0.05, x + 0.25, below + 0.22))
    return (
        start,
        dated + 0.09 if start > 0.5 else below - 0.03,
        min(right, start + rng.uniform(0.24, 0.33)),
        foot,
    )


def iberian(form: Form) -> Area:
    """As in Latin America and Spain: figures at the top, and a written date line above the signature."""
    sheet, rng = form.sheet, form.rng
    left, right, top, pitch, foot = rng.uniform((0.02, 0.93, 0.22, 0.08, 0.72), (0.06, 0.98, 0.3, 0.1, 0.84))
    sheet.frame((left, 0.04, 0.68, 0.13), count(rng, 1, 7))
    sheet.text(left + 0.01, 0.11, 0.6)
    form.figures(0.74, right, 0.14)
    for row in range(3):
        form.line(left, right, top + row * pitch, ("amount", "", "payee")[row])
    start, dated = rng.uniform(0.4, 0.56), top + 3.1 * pitch
    form.line(start, 0.78, dated, content="name")
    form.line(0.79, right, dated, "date", "number")
    form.bank(left, dated + 0.04)
    return start, dated + 0.01, right, max(foot, dated + 0.16)


def voucher(form: Form) -> Area:
    """A money order, warrant or payroll cheque, whose parts may lie anywhere."""
    sheet, rng = form.sheet, form.rng
    width = rng.uniform(0.25, 0.42)
    x, foot = rng.uniform(0.03, 0.97 - width), rng.uniform(0.55, 0.86)
    if chance(rng, 0.65):
        x = rng.uniform(0.9, 0.98) - width
    place = x, foot - rng.uniform(0.15, 0.26), x + width, foot
    form.bank(rng.uniform(0.03, 0.5), 0.1)
    form.entries = form.entries if chance(rng, 0.4) else "typed"
    for y in np.arange(0.24, 0.84, rng.uniform(0.09, 0.15)):
        for x0, x1 in ((0.04, 0.35), (0.38, 0.66), (0.7, 0.96)):
            in_the_way = x0 < place[2] and x1 > place[0] and place[1] < y < foot + 0.12
            if in_the_way or chance(rng, 0.35):
                continue
            if y < 0.55 and chance(rng, 0.55):
                form.line(x0, x1, y, pick(rng, ("payee", "date", "memo")), pick(rng, ("number", None)))
            elif chance(rng, 0.25):
                sheet.frame((x0, y - 0.06, x1, y + 0.02), count(rng, 1, 3))
                sheet.text(x0 + 0.01, y, 0.25)
            else:
                sheet.paragraph(x0, y - 0.03, x1 - x0, count(rng, 1, 3), rng.uniform(0.7, 1.4))
    return place


def code_line(sheet: Sheet, y: float) -> None:
    rng = sheet.rng
    if chance(rng, 0.8):
        ink = printing.code_line(rng)
        width = min(0.92 * sheet.width, ink.shape[1] * rng.uniform(0.62, 1))
        ink = printing.resized(ink, width, rng.uniform(22, 36))
        spare = 1 - width / sheet.width
        sheet.paste(ink, 0.03 + (spare - 0.05) * rng.random(), y, rng.uniform(0.8, 1), align=0)
    else:
        for x in np.linspace(0.05, rng.uniform(0.4, 0.75), 3):
            sheet.text(x, y + 0.02, "number", rng.uniform(1.1, 1.8))
