"""The results of `feedback`, `outcomes` and `history` in lines for a person."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paraph.reports.outcomes.evidence import Evidence
    from paraph.reports.summary import Load
    from paraph.review.history import DecisionEvent, History, VerdictEvent
    from paraph.review.recording import Feedback

_INDENT = " " * 28


def feedback_lines(feedback: Feedback) -> Iterator[str]:
    yield f"Decisions: {feedback.recorded:,} recorded, {feedback.repeated:,} already known"
    yield f"References: {feedback.references_added:,} added, {feedback.references_withdrawn:,} withdrawn"
    yield f"Model version: {feedback.model_version}"
    if feedback.unlearnt:
        yield "The decisions hold now. A running enrolment, or else the next scan, will learn from them."
    yield from feedback.problems
    if feedback.disagreements:
        yield "Reviewers disagree on these items. The last decision on each holds:"
    for one in feedback.disagreements:
        said = (f"{o.decision}{f' as {o.writer}' * bool(o.writer)} by {o.reviewer}" for o in one.opinions)
        yield f"  {one.item}: {', then '.join(said)}"


def evidence_lines(evidence: Evidence) -> Iterator[str]:
    total = evidence.total
    yield f"Items: {total.items:,}"
    yield f"Actions: {_loads(evidence.actions)}"
    yield f"Referred: {total.referred:,}, of which {total.referred_and_reviewed:,} were reviewed"
    yield f"Not reviewed: {_loads(evidence.unreviewed)}"
    yield f"Forged: {total.forged:,} for {total.forged_amount:,}, of which {total.passed:,} had passed"
    yield f"Report: {evidence.report}"


def _loads(loads: Mapping[str, Load]) -> str:
    parts = (f"{name} {one.items:,} for {one.amount:,}" for name, one in loads.items() if one.items)
    return "; ".join(parts) or "none"


def history_lines(history: History) -> Iterator[str]:
    from paraph.review.history import DecisionEvent, VerdictEvent

    yield f"Item: {history.item}"
    for event in history.events:
        if isinstance(event, VerdictEvent):
            first, *more = _verdict(event)
        elif isinstance(event, DecisionEvent):
            first, *more = _decision(event)
        else:
            first, more = f"{event.command}: {event.report}", []
        yield f"{_minute(event.time):<18}{event.kind:<10}{first}"
        yield from (_INDENT + line for line in more)
    if now := history.outcome:
        decided = f"{now.decision}{_by(now.reviewer)}" if now.decision else "no decision"
        yield f"Now: {now.verdict}, {decided}. Action: {now.action}. Times are in UTC."
    elif history.removed:
        yield "The item was removed, with its verdicts."


def _verdict(event: VerdictEvent) -> Iterator[str]:
    score = "" if event.score is None else f", score {event.score:.2f}, threshold {event.threshold:.2f}"
    yield f"{event.verdict}{score}, {event.method} model version {event.model_version}, run {event.run}"
    yield event.detail
    for writer, references in event.references.items():
        yield f"References of {writer}:{' no longer known' * (references is None)}"
        yield from (f"  {one}" for one in references or ())


def _decision(event: DecisionEvent) -> Iterator[str]:
    recorded = f", recorded {_minute(event.recorded)} from {event.file}" if event.recorded else ""
    yield f"{event.decision or 'note'}{_by(event.reviewer)}{recorded}"
    yield from event.note.splitlines()


def _by(reviewer: str | None) -> str:
    return f" by {reviewer}" if reviewer else ""


def _minute(time: str) -> str:
    return time[:16].replace("T", " ")
