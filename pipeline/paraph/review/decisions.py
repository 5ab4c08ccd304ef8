"""The first half of feedback: tying the lines of a feedback file to stored items and references."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.checks.case import Judgement
from paraph.enrolment.offers import first_name_on
from paraph.review.feedback_file import DecisionLine
from paraph.store.columns import to_rows
from paraph.store.keys import item_key, spans
from paraph.store.rows import latest
from paraph.store.segments import rows_in
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, REFERENCES, VERDICTS, Decision, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import FORGED, GENUINE, may_be_overruled
from paraph.workspace.mandates import Mandates
from paraph.workspace.signatures import stored_signatures

_ROWS_AT_ONCE = 1_000_000


@dataclass
class Decided:
    new: list[Decision] = field(default_factory=list)
    repeated: int = 0
    problems: list[str] = field(default_factory=list)
    #: The writers and images that any decision on the file's items names. Known ones count too, so that
    #: giving a file again puts right what a repair had to leave.
    writers: set[str] = field(default_factory=set)
    images: set[str] = field(default_factory=set)
    #: The confirmed items that are the first on their accounts, by the writer who gets that mandate.
    newcomers: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))


class _Subject(NamedTuple):
    """What a line decides on."""

    image: str
    #: Whose signature it shows, and why it cannot become their reference.
    writer: str | None
    doubt: str = ""


def decide(store: Store, lines: Sequence[DecisionLine], now: str) -> Decided:
    keys = {item_key(line.item) for line in lines}
    rows = store.current(VERDICTS, keys)
    by_item = {row.item_id: row for row in rows}
    enrolled = _enrolled(store, {line.item for line in lines} - by_item.keys())
    images = _images_by_scan(store, rows)
    rule = Settings.of(store.snapshot).accounts
    mandates = Mandates(store, rule, (row.item for row in rows))
    history = defaultdict(list)
    for earlier in to_rows(Decision, store.read(DECISIONS, keys)):
        history[earlier.item].append(earlier)

    def subject_of(line: DecisionLine) -> _Subject:
        if not (row := by_item.get(line.item)):
            return _reference(line, enrolled[line.item])
        # A removed item's image is known only from the earlier decisions.
        shown = images[line.item] or [("", one.image) for one in history[line.item]] or [("", "")]
        if (image := _seen_at(line.time or now, shown)) != shown[-1][1]:
            return _Subject(image, None, "its image has changed since the decision")
        if row.judgement.verdict == Verdict.UNKNOWN_WRITER and line.decision == GENUINE:
            return _Subject(image, *_first_signer(line, row, mandates, rule))
        return _Subject(image, *_signer(line, row.judgement, mandates.claim(row.item).signatories))

    decided = Decided()
    for line in lines:
        if _is_known(line, [one for one in history[line.item] if not may_be_overruled(store, one)]):
            decided.repeated += 1
            continue
        try:
            image, writer, doubt = subject_of(line)
        except LookupError as error:
            decided.problems.append(f"Line {line.number}: {error}.")
            continue
        if doubt and line.decision == GENUINE:
            decided.problems.append(f"Line {line.number}: {line.item} cannot be a reference, as {doubt}.")
        decision = Decision(
            key=item_key(line.item),
            revision=store.snapshot.number,
            item=line.item,
            decision=line.decision,
            reviewer=line.reviewer,
            time=line.time or now,
            note=line.note,
            writer=writer,
            image=image,
        )
        decided.new.append(decision)
        row = by_item.get(line.item)
        if (
            writer
            and row
            and not mandates.claim(row.item).signatories
            and row.judgement.verdict == Verdict.UNKNOWN_WRITER
        ):
            decided.newcomers[writer].append(row.item._replace(writer=line.writer or row.item.writer))
        history[line.item].append(decision)
    for decision in chain(*history.values()):
        decided.writers |= {decision.writer} if decision.writer else set()
        decided.images.add(decision.image)
    return decided


def _enrolled(store: Store, items: Collection[str]) -> dict[str, set[_Subject]]:
    """The references that have these identifiers. They are keyed by writer, so all must be looked through."""
    found = defaultdict(set)
    for span in spans(rows_in(store.segments(REFERENCES)), _ROWS_AT_ONCE) if items else ():
        columns = ["image", *REFERENCES.identity, *REFERENCES.order]
        rows = latest(REFERENCES, store.read(REFERENCES, span, columns=columns))
        for row in rows.filter(pc.field("item").isin(list(items)) & (pc.field("image") != "")).to_pylist():
            found[row["item"]].add(_Subject(row["image"], row["writer"]))
    return found


def _reference(line: DecisionLine, enrolled: Collection[_Subject]) -> _Subject:
    meant = sorted(one for one in enrolled if line.writer in ("", one.writer))
    if not meant:
        raise LookupError(f"no stored item or reference is called {line.item}")
    if meant[0].image != meant[-1].image:
        raise LookupError(f"several writers have a reference {line.item}. Say whose in a `writer` column")
    return meant[0]


def _images_by_scan(store: Store, rows: list[VerdictRow]) -> dict[str, list[tuple[str, str]]]:
    """Each item's images with the time at which they were first scanned. The present one is last."""
    present = {row.item_id: row.fingerprint for row in rows}
    pages = [signatures[0] for signatures in stored_signatures(store, rows).values()]
    images = defaultdict(list)
    for page in sorted(pages, key=lambda page: (page.fingerprint == present[page.item], page.scan)):
        if page.image:
            images[page.item].append((page.scan, page.image))
    return images


def _seen_at(time: str, images: list[tuple[str, str]]) -> str:
    return next((image for scan, image in reversed(images) if scan <= time), images[0][1])


def _is_known(line: DecisionLine, history: list[Decision]) -> bool:
    """An old file without times, taken in again, must not overrule a later `forged`."""
    if not line.time and line.decision == FORGED:
        history = sorted(history, key=lambda decision: decision.time)[-1:]
    said = (line.decision, line.reviewer, line.note)
    return any(
        (one.decision, one.reviewer, one.note) == said
        and line.time in ("", one.time)
        and line.writer in ("", one.writer)
        for one in history
    )


def _signer(line: DecisionLine, judgement: Judgement, signatories: Collection[str]) -> tuple[str | None, str]:
    """Whose signature the item shows, or why that is not known."""
    if judgement.deciding.score is None:
        return None, "it has no scored signature"
    if line.writer and line.writer not in signatories:
        return None, f"{line.writer} is not its signatory"
    # On a joint account, the least unlike signatory need not be the one who signed.
    if not line.writer and judgement.verdict == Verdict.MISMATCH and judgement.signatories > 1:
        return None, "no `writer` column says which signatory signed"
    return line.writer or judgement.deciding.signatory, ""


def _first_signer(
    line: DecisionLine, row: VerdictRow, mandates: Mandates, rule: AccountRule
) -> tuple[str | None, str]:
    """The same for an item that had nobody to be compared with. It may start an account, but join none."""
    item, signatories = row.item, mandates.claim(row.item).signatories
    if row.judgement.others:
        return None, "it shows several signatures"
    if signatories:  # they were enrolled since, or have lost their references
        writer = line.writer or next(iter(signatories))
        is_theirs = (
            writer in signatories and (line.writer or len(signatories) == 1) and signatories[writer].mandates
        )
        return (writer, "") if is_theirs else (None, "no `writer` column names one of its signatories")
    if mandates.was_ever_enrolled(item):
        return (
            None,
            "its writer or account was enrolled before, and only `enrol` or `accounts` gives a mandate",
        )
    if not (item.writer or rule.key(item.account or "")):
        return None, "it names no writer and no account"
    return item.writer or line.writer or first_name_on(item, rule), ""
