"""The first half of feedback: tying the lines of a feedback file to stored items."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from paraph.checks.case import Judgement
from paraph.review.feedback_file import DecisionLine
from paraph.store.columns import to_rows
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, VERDICTS, Decision, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import FORGED, GENUINE
from paraph.workspace.mandates import Mandates
from paraph.workspace.signatures import stored_signatures


@dataclass
class Decided:
    new: list[Decision] = field(default_factory=list)
    repeated: int = 0
    problems: list[str] = field(default_factory=list)
    #: The writers whom the new decisions, or earlier ones on the same items, name.
    writers: set[str] = field(default_factory=set)


def decide(store: Store, lines: Sequence[DecisionLine], now: str) -> Decided:
    keys = {item_key(line.item) for line in lines}
    rows = store.current(VERDICTS, keys)
    by_item = {row.item_id: row for row in rows}
    images = _images_by_scan(store, rows)
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, (row.item for row in rows))
    history = defaultdict(list)
    for earlier in to_rows(Decision, store.read(DECISIONS, keys)):
        history[earlier.item].append(earlier)

    decided = Decided()
    for line in lines:
        row = by_item.get(line.item)
        if row is None:
            decided.problems.append(f"Line {line.number}: no stored item is called {line.item}.")
            continue
        if _is_known(line, history[line.item]):
            decided.repeated += 1
            continue
        writer, doubt = _signer(line, row.judgement, mandates.claim(row.item).signatories)
        # A removed item's image is known only from the earlier decisions.
        shown = images[line.item] or [("", one.image) for one in history[line.item]] or [("", "")]
        image = _seen_at(line.time or now, shown)
        if image != shown[-1][1]:
            writer, doubt = None, "its image has changed since the decision"
        if doubt and line.decision == GENUINE:
            decided.problems.append(f"Line {line.number}: {line.item} cannot be a reference, as {doubt}.")
        decision = Decision(
            key=row.key,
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
        history[line.item].append(decision)
        decided.writers |= {one.writer for one in history[line.item] if one.writer}
    return decided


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
