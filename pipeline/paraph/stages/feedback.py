"""Analysts' decisions: keeping them, and turning them into references."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from paraph.archive.decisions import Marking, read_decisions
from paraph.archive.spelling import Spelling
from paraph.judging.dossier import CONFIRMED, MOST, Dossier
from paraph.judging.mandates import Mandates
from paraph.judging.writers import USED, references
from paraph.places import Place
from paraph.stages.extract import signatures_of
from paraph.stages.references import write_changes
from paraph.store.columns import to_rows
from paraph.store.keys import item_key, writer_key
from paraph.store.log import Segment
from paraph.store.store import Store
from paraph.store.tables import DECISIONS, REFERENCES, VERDICTS, Decision, Entry, Reference
from paraph.store.versions import Settings
from paraph.verdicts import Verdict


@dataclass
class Feedback:
    #: Decisions that were new, and those that an earlier file had already brought.
    recorded: int = 0
    repeated: int = 0
    references_added: int = 0
    references_withdrawn: int = 0
    #: Rows that were not recorded, and confirmed items that could not become references, each with the cause.
    problems: list[str] = field(default_factory=list)
    model_version: int | None = None


def take_feedback(store: Store, place: Place, spelling: Spelling, now: str) -> tuple[Feedback, list[Segment]]:
    """Returns segments to commit together, so that no decision is kept without its effect."""
    markings, problems = read_decisions(place, spelling)
    result = Feedback(problems=problems)
    keys = {item_key(marking.item) for marking in markings}
    entries = {entry.item: entry for entry in store.current(VERDICTS, keys) if not entry.erased}
    earlier = to_rows(Decision, store.read(DECISIONS, keys))
    decisions = _new_decisions(store, markings, entries, earlier, now, result)
    written = store.write(DECISIONS, decisions)

    everything = store.including(written).current(DECISIONS)
    decided = {decision.item for decision in decisions}
    writers = {d.writer for d in decisions + earlier if d.writer and d.item in decided}
    forged = {decision.image for decision in everything if decision.decision == "forged"} - {""}
    writers |= _holders(store, {decision.image for decision in decisions} & forged)
    confirmed = defaultdict(list)
    for decision in everything:
        if decision.decision == "genuine" and decision.writer in writers and decision.image not in forged:
            confirmed[decision.writer].append(decision)
    stored = references(store, set(map(writer_key, writers)))
    dossiers = [
        Dossier(store, {row.item: row for row in stored.get(writer, [])}) for writer in sorted(writers)
    ]
    for writer, dossier in zip(sorted(writers), dossiers, strict=True):
        for item in [item for item, reference in dossier.used.items() if reference.image in forged]:
            dossier.withdraw(item, "forged", "An analyst has marked this image as forged.")
        _confirm(store, dossier, writer, confirmed[writer])
    outcomes = Counter(row.outcome for dossier in dossiers for row, _ in dossier.changes.values())
    result.references_added = outcomes[USED]
    result.references_withdrawn = outcomes["forged"] + outcomes["superseded"]
    return result, written + write_changes(store, dossiers)


def _new_decisions(
    store: Store,
    markings: list[Marking],
    entries: dict[str, Entry],
    earlier: list[Decision],
    now: str,
    result: Feedback,
) -> list[Decision]:
    known = {(d.item, d.decision, d.reviewer, d.time, d.note) for d in earlier}
    listed = list(entries.values())
    images = {s.item: s.image for s in signatures_of(store, listed) if s}
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, listed)
    decisions = []
    for marking in markings:
        entry = entries.get(marking.item)
        said = (marking.item, marking.decision, marking.reviewer, marking.time or now, marking.note)
        if entry is None:
            result.problems.append(f"Line {marking.line}: no stored item is called {marking.item}.")
        elif said in known:
            result.repeated += 1
        else:
            known.add(said)
            writer = _signer(marking, entry, list(mandates.claim(entry).signatories))
            if marking.decision == "genuine" and not (writer and entry.score is not None):
                cause = (
                    "it has no scored signature"
                    if entry.score is None
                    else "a `writer` column must name its signatory"
                )
                result.problems.append(
                    f"Line {marking.line}: kept, but {marking.item} is no reference: {cause}."
                )
                writer = None
            fields: dict[str, Any] = dict(
                zip(("item", "decision", "reviewer", "time", "note"), said, strict=True)
            )
            image = images.get(entry.item, "")
            decisions.append(
                Decision(key=entry.key, revision=store.snapshot.number, writer=writer, image=image, **fields)
            )
    result.recorded = len(decisions)
    return decisions


def _signer(marking: Marking, entry: Entry, signatories: list[str]) -> str | None:
    if marking.writer:
        return marking.writer if marking.writer in signatories else None
    # On a joint account, the least unlike signatory need not be the one who signed.
    return None if entry.verdict == Verdict.MISMATCH and entry.signatories > 1 else entry.signatory


def _holders(store: Store, images: set[str]) -> set[str]:
    """The writers who have any of these images as a reference."""
    rows = (
        store.read(REFERENCES, columns=["writer", "image"]).to_pydict()
        if images
        else {"writer": [], "image": []}
    )
    return {writer for writer, image in zip(rows["writer"], rows["image"], strict=True) if image in images}


def _confirm(store: Store, dossier: Dossier, writer: str, decisions: list[Decision]) -> None:
    """Make the writer's confirmed references their most recent confirmed items."""
    images = {decision.item: decision.image for decision in decisions}
    held = {item: row for item, row in dossier.used.items() if row.origin == CONFIRMED}
    entries = store.current(VERDICTS, {decision.key for decision in decisions if decision.item not in held})
    offers = {
        signature.item: (signature, entry)
        for entry, signature in zip(entries, signatures_of(store, entries), strict=True)
        if signature and signature.content and signature.image == images[signature.item]
    }
    days = {item: row.day for item, row in held.items() if item in images}
    days |= {item: signature.day for item, (signature, _) in offers.items() if item not in dossier.used}
    chosen: set[str] = set()
    for item in sorted(days, key=lambda item: (days[item], item), reverse=True):
        if len(chosen) == MOST[CONFIRMED]:
            break
        if item in offers:
            signature, entry = offers[item]
            seen = {
                name: getattr(signature, name)
                for name in ("image", "document", "content", "sketch", "found", "day")
            }
            row = Reference(
                item=item, writer=writer, source=entry.source, origin=CONFIRMED, outcome=USED, **seen
            )
            dossier.add(replace(row, key=writer_key(writer)), store.inks([signature])[0])
        chosen |= {item} & set(dossier.used)
    for item in set(held) - chosen:
        dossier.withdraw(
            item, "superseded", "More recent confirmed items, or a later decision, took its place."
        )
