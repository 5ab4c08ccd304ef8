"""The first half of feedback: tying analysts' lines to stored items."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from paraph.review.feedback_file import DecisionLine
from paraph.scanning.extract import stored_signatures
from paraph.store.columns import to_rows
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, VERDICTS, Decision, Entry
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import FORGED, GENUINE
from paraph.workspace.mandates import Mandates


@dataclass
class Decided:
    new: list[Decision] = field(default_factory=list)
    repeated: int = 0
    problems: list[str] = field(default_factory=list)
    #: The writers whom the new decisions, or earlier ones on the same items, name.
    writers: set[str] = field(default_factory=set)


def decide(store: Store, lines: Sequence[DecisionLine], now: str) -> Decided:
    keys = {item_key(line.item) for line in lines}
    entries = store.current(VERDICTS, keys)
    by_item = {entry.item: entry for entry in entries}
    images = _images_by_scan(store, entries)
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, entries)
    history = defaultdict(list)
    for earlier in to_rows(Decision, store.read(DECISIONS, keys)):
        history[earlier.item].append(earlier)

    decided = Decided()
    for line in lines:
        entry = by_item.get(line.item)
        if entry is None:
            decided.problems.append(f"Line {line.line}: no stored item is called {line.item}.")
            continue
        if _is_known(line, history[entry.item]):
            decided.repeated += 1
            continue
        writer, doubt = _signer(line, entry, list(mandates.claim(entry).signatories))
        # A removed item's image is known only from the earlier decisions.
        shown = images[entry.item] or [("", one.image) for one in history[entry.item]] or [("", "")]
        image = _seen_at(line.time or now, shown)
        if image != shown[-1][1]:
            writer, doubt = None, "its image has changed since the decision"
        if doubt and line.decision == GENUINE:
            decided.problems.append(f"Line {line.line}: {entry.item} cannot be a reference, as {doubt}.")
        decision = Decision(
            key=entry.key,
            revision=store.snapshot.number,
            item=entry.item,
            decision=line.decision,
            reviewer=line.reviewer,
            time=line.time or now,
            note=line.note,
            writer=writer,
            image=image,
        )
        decided.new.append(decision)
        history[entry.item].append(decision)
        decided.writers |= {one.writer for one in history[entry.item] if one.writer}
    return decided


def _images_by_scan(store: Store, entries: list[Entry]) -> dict[str, list[tuple[str, str]]]:
    """Each item's images with the time at which they were first scanned. The present one is last."""
    present = {entry.item: entry.fingerprint for entry in entries}
    rows = stored_signatures(store, {entry.claim for entry in entries}, list(present))
    images = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.fingerprint == present[row.item], row.scan)):
        if row.image:
            images[row.item].append((row.scan, row.image))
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


def _signer(line: DecisionLine, entry: Entry, signatories: list[str]) -> tuple[str | None, str]:
    """Whose signature the item shows, or why that is not known."""
    if entry.score is None:
        return None, "it has no scored signature"
    if line.writer and line.writer not in signatories:
        return None, f"{line.writer} is not its signatory"
    # On a joint account, the least unlike signatory need not be the one who signed.
    if not line.writer and entry.verdict == Verdict.MISMATCH and entry.signatories > 1:
        return None, "no `writer` column says which signatory signed"
    return line.writer or entry.signatory, ""
