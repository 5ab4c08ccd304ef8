"""The second half of feedback: confirmed items become references, and forged ones cease to be."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from paraph.archive.manifests.spelling import Spelling
from paraph.enrolment.references import (
    CONFIRMED,
    MARKED_FORGED,
    MOST,
    ReferenceSet,
    reference_sets_of,
    write_changes,
)
from paraph.places import Place
from paraph.review.decisions import decide
from paraph.review.feedback_file import read_decisions
from paraph.store.keys import writer_key
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import (
    DECISIONS,
    REFERENCES,
    USED,
    VERDICTS,
    Decision,
    Reference,
    SignatureRow,
    VerdictRow,
)
from paraph.verdicts import Verdict
from paraph.workspace.decisions import GENUINE, forged_images
from paraph.workspace.signatures import ink_columns, signature_at, signatures_of

_SUPERSEDED = "superseded", "A later decision, or more recent confirmed items, took its place."


@dataclass(frozen=True)
class Feedback:
    #: Decisions that were new, and those that an earlier file had already brought.
    recorded: int
    repeated: int
    references_added: int
    references_withdrawn: int
    #: Rows that were not recorded, and confirmed items that cannot be references, each with the cause.
    problems: list[str]
    model_version: int | None = None


def take_feedback(store: Store, place: Place, spelling: Spelling, now: str) -> tuple[Feedback, list[Segment]]:
    """Returns segments to commit together, so that no decision is kept without its effect."""
    lines, problems = read_decisions(place, spelling)
    decided = decide(store, lines, now)
    written = store.write(DECISIONS, decided.new)
    store = store.including(written)

    forged = forged_images(store)
    confirmed = defaultdict(list)
    for decision in store.current(DECISIONS):
        if decision.decision == GENUINE and decision.image not in forged:
            confirmed[decision.writer].append(decision)
    holders = _holders(store, forged & {decision.image for decision in decided.new})
    sets = reference_sets_of(store, decided.writers | holders)
    for writer, own in sets.items():
        for reference in list(own.used.values()):
            if reference.image in forged:
                own.withdraw(reference.item, *MARKED_FORGED)
        _confirm(store, own, writer, confirmed[writer])

    outcomes = Counter(row.outcome for own in sets.values() for row, _ in own.changes.values())
    withdrawn = outcomes[MARKED_FORGED[0]] + outcomes[_SUPERSEDED[0]]
    result = Feedback(
        len(decided.new), decided.repeated, outcomes[USED], withdrawn, problems + decided.problems
    )
    return result, written + write_changes(store, sets.values())


def _holders(store: Store, images: Collection[str]) -> set[str]:
    """The writers who have any of these images as a reference."""
    if not images:
        return set()
    rows = store.read(REFERENCES, columns=["writer", "image"]).to_pydict()
    return {writer for writer, image in zip(rows["writer"], rows["image"], strict=True) if image in images}


def _confirm(store: Store, own: ReferenceSet, writer: str, decisions: list[Decision]) -> None:
    """Make the writer's most recent confirmed items their confirmed references."""
    images = {decision.item: decision.image for decision in decisions}
    held = {item: row for item, row in own.used.items() if row.origin == CONFIRMED}
    rows = store.current(VERDICTS, {one.key for one in decisions if one.item not in own.used})
    sources = {row.item_id: row.item.source for row in rows}
    taught = (_signed_by(writer, *pair) for pair in zip(rows, signatures_of(store, rows), strict=True))
    # An item whose image has changed since the decision is not what the analyst saw.
    offers = [one for one in taught if one and not one.problem and one.image == images[one.item]]

    chosen: set[str] = set()
    standing: list[SignatureRow | Reference] = [
        *offers,
        *(row for item, row in held.items() if item in images),
    ]
    for writing in sorted(standing, key=lambda writing: (writing.day, writing.item), reverse=True):
        if len(chosen) == MOST[CONFIRMED]:
            break
        if isinstance(writing, SignatureRow):
            own.add(_as_reference(writing, writer, sources[writing.item]), store.inks([writing])[0])
        if writing.item in own.used:
            chosen.add(writing.item)
    for item in held.keys() - chosen:
        own.withdraw(item, *_SUPERSEDED)


def _signed_by(writer: str, row: VerdictRow, signatures: list[SignatureRow]) -> SignatureRow | None:
    """The deciding signature, unless that passed as another signatory's and a second is theirs."""
    judgement = row.judgement
    others = judgement.others if judgement.verdict != Verdict.MISMATCH else ()
    theirs = (one for one in (judgement.deciding, *others) if one.signatory == writer)
    return signature_at(next(theirs, judgement.deciding).found, signatures)


def _as_reference(signature: SignatureRow, writer: str, source: str) -> Reference:
    return Reference(
        key=writer_key(writer),
        item=signature.item,
        writer=writer,
        source=source,
        origin=CONFIRMED,
        outcome=USED,
        image=signature.image,
        document=signature.document,
        day=signature.day,
        **ink_columns(signature),
    )
