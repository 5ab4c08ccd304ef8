"""The first half of feedback: keeping the decisions. It takes no cluster, and overlaps any enrolment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from paraph.review.feedback_file import DecisionLine
from paraph.review.subjects import Subjects
from paraph.store.keys import item_key
from paraph.store.rows import Row
from paraph.store.runs import Run
from paraph.store.tables import DECISIONS, UNLEARNT, Decision
from paraph.verdicts import ACTIONS, GENUINE, NOTE, ON_THE_HAND, PAY, RETRACTED
from paraph.workspace.decisions import (
    FORGERIES_INDEXED,
    decisions_on,
    each_reviewers,
    index_forgeries,
    latest_of,
    may_be_overruled,
)


@dataclass(frozen=True)
class Opinion:
    #: Their name or, without one, their file.
    reviewer: str
    decision: str
    #: Who signed, if they found it genuine.
    writer: str | None
    time: str
    note: str


@dataclass(frozen=True)
class Disagreement:
    item: str
    #: The last one holds.
    opinions: list[Opinion]


@dataclass(frozen=True)
class Feedback:
    #: Decisions that were new, and those that an earlier file had already brought.
    recorded: int
    repeated: int
    #: Rows that were not recorded or do not have the effect that they ask for, each with the cause.
    problems: list[str]
    disagreements: list[Disagreement]
    references_added: int = 0
    references_withdrawn: int = 0
    #: Whether decisions are left for a running enrolment, or the next scan or feedback, to learn from.
    unlearnt: bool = False
    model_version: int | None = None


def record(run: Run, lines: Sequence[DecisionLine], now: str) -> Feedback:
    """Commit the decisions that are new, with a reminder to learn from those that teach."""
    store = run.store
    said = defaultdict(list, decisions_on(store, {item_key(line.item) for line in lines}))
    subjects, new, repeated, problems = Subjects(store, lines, said), [], 0, []
    last_lines = {(line.file, line.item): line for line in lines}
    # Of two files that decide at the same moment, neither is the later. The one that does not pay then holds.
    for line in sorted(lines, key=lambda line: ACTIONS.get(last_lines[line.file, line.item].decision) != PAY):
        own = [one for one in said[line.item] if not may_be_overruled(store, one)]
        is_last = line is last_lines[line.file, line.item]
        known = _repeated(line, own, is_last)
        if known and is_last and not line.time:
            problems += _overruled(line, own)
        if any(
            (d.time, d.reviewer, d.note) == (k.time, line.reviewer, line.note) for k in known for d in own
        ):
            repeated += 1
            continue
        # Another's clock may be ahead, and a row without a time is meant to be the latest.
        word, time = line.decision, line.time or max([now, *(one.time for one in own)])
        if known and word != NOTE:  # a new note on a decision must not make that decision again
            word, time = NOTE, known[-1].time
        try:
            image, writer, doubt = subjects.of(line, time)
        except LookupError as error:
            problems.append(f"{line.where}: {error}.")
            continue
        decision = Decision(
            key=item_key(line.item),
            revision=store.snapshot.number,
            item=line.item,
            decision=word,
            reviewer=line.reviewer,
            time=time,
            note=line.note,
            writer=writer,
            image=image,
            recorded=now,
            file=line.file,
        )
        if doubt and word == GENUINE:
            problems.append(f"{line.where}: {line.item} cannot be a reference, as {doubt}.")
        new.append(decision)
        said[line.item] = sorted([*said[line.item], decision], key=lambda one: one.time)
        if is_last and line.decision == RETRACTED and (other := latest_of(said[line.item])):
            problems.append(f"{line.where}: {line.item} stays {other.decision}{_by(other)}.")
    _commit(run, new, [own[0].key for own in said.values() if any(d.decision in ON_THE_HAND for d in own)])
    return Feedback(len(new), repeated, problems, _disagreements(said))


def _commit(run: Run, new: list[Decision], teaching: list[int]) -> None:
    """Known decisions teach again, so that giving a file again puts right what a repair had to leave."""
    store = run.store
    written = store.write(DECISIONS, new) + index_forgeries(store, new)
    written += store.write(UNLEARNT, [Row(key=key) for key in teaching])
    run.commit(written, facts={FORGERIES_INDEXED: True})


def _repeated(line: DecisionLine, said: list[Decision], is_last: bool) -> list[Decision]:
    """The recorded decisions that the line says again, whatever its note.

    An old file without times must not pay what was refused since. But its last word may refuse anew.
    """
    if is_last and not line.time and line.decision != NOTE and ACTIONS.get(line.decision) != PAY:
        said = [one for one in said if one.decision != NOTE][-1:]
    return [
        one
        for one in said
        if (one.decision, one.reviewer) == (line.decision, line.reviewer)
        and line.time in ("", one.time)
        and (line.decision not in ON_THE_HAND or line.writer in ("", one.writer))
    ]


def _overruled(line: DecisionLine, said: list[Decision]) -> list[str]:
    latest = latest_of(said)
    if line.decision not in ACTIONS or (latest and latest.decision == line.decision):
        return []
    advice = "To give it anew, give it a `time`"
    return [f"{line.where}: this decision on {line.item} was given before, and no longer holds. {advice}."]


def _by(decision: Decision) -> str:
    return f", as {decision.reviewer or 'a reviewer without a name'} decided"


def _disagreements(said: dict[str, list[Decision]]) -> list[Disagreement]:
    """The items on which reviewers' decisions lead to different actions, or name different signers."""
    found = []
    for item, own in sorted(said.items()):
        named = (replace(one, reviewer=one.reviewer or one.file) for one in _unretracted(own))
        opinions = [
            Opinion(d.reviewer, d.decision, d.writer if d.decision == GENUINE else None, d.time, d.note)
            for d in each_reviewers(named)
        ]
        actions, signers = {ACTIONS[one.decision] for one in opinions}, {one.writer for one in opinions}
        if len(actions) > 1 or len(signers - {None}) > 1:
            found.append(Disagreement(item, opinions))
    return found


def _unretracted(said: list[Decision]) -> list[Decision]:
    last = {one.reviewer: index for index, one in enumerate(said) if one.decision == RETRACTED}
    return [one for index, one in enumerate(said) if index > last.get(one.reviewer, -1)]
