"""An evaluation's rates as a table for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paraph.reports.evaluation.figures import Evaluation, Measurement

_COLUMN = 11


def evaluation_lines(evaluation: Evaluation) -> Iterator[str]:
    yield f"Writers: {evaluation.writers:,}, with up to {evaluation.references} references"
    yield f"Items: {', '.join(f'{count:,} {truth}' for truth, count in evaluation.items.items())}"
    yield ""
    first, *others = evaluation.measurements
    yield from _side_by_side(evaluation) if others else _alone(evaluation, first)
    yield ""
    report = evaluation.report
    yield f"Report: {report}/index.html" if report else "For a page with curves, add --report."


def _alone(evaluation: Evaluation, one: Measurement) -> Iterator[str]:
    yield f"{one.label:<24}{'Rate':>7}  95% interval"
    for name, title in evaluation.rate_titles.items():
        low, high = one.intervals[name]
        yield f"{title:<24}{one.rates[name]:6.2f}%  {low:.1f} to {high:.1f}"
    if one.worst:
        yield f"Worst writers: {', '.join(writer.writer for writer in one.worst)}"


def _side_by_side(evaluation: Evaluation) -> Iterator[str]:
    headings = [
        textwrap.wrap(title, _COLUMN - 3, break_long_words=False) for title in evaluation.rate_titles.values()
    ]
    for words in zip_longest(*headings, fillvalue=""):
        yield "".join(f"{word:>{_COLUMN}}" for word in words).rstrip()
    for each in evaluation.measurements:
        cells = (f"{each.rates[name]:.2f}%" if name in each.rates else "" for name in evaluation.rate_titles)
        yield "".join(f"{cell:>{_COLUMN}}" for cell in cells) + f"  {each.title}"
