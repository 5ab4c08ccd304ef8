"""What decisions teach: confirmed items become references, and forged ones cease to be."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow.compute as pc

from paraph.archive.items import Item
from paraph.enrolment.mandates import changed_mandates
from paraph.enrolment.references import (
    MARKED_FORGED,
    MOST,
    ReferenceSet,
    reference_sets_of,
    write_changes,
)
from paraph.store.keys import writer_key
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import (
    CONFIRMED,
    DECISIONS,
    MANDATES,
    REFERENCES,
    USED,
    VERDICTS,
    Decision,
    Reference,
    SignatureRow,
    VerdictRow,
)
from paraph.store.versions import Settings
from paraph.verdicts import FORGED, GENUINE, ON_THE_HAND, Verdict
from paraph.workspace.decisions import decisions_on, forged_images, latest_of, may_be_overruled
from paraph.workspace.mandates import Mandates, first_name_on
from paraph.workspace.signatures import ink_columns, listed_columns, signature_at, signatures_of

_SUPERSEDED = "superseded", "A later decision, or more recent confirmed items, took its place."


@dataclass(frozen=True)
class Changes:
    segments: list[Segment]
    added: int
    withdrawn: int


def changed_references(store: Store, keys: set[int]) -> Changes:
    """What follows for references and mandates from all the decisions on the items with these keys."""
    said = decisions_on(store, keys)
    every = [decision for own in said.values() for decision in own]
    writers = {decision.writer for decision in every if decision.writer}
    sets = reference_sets_of(store, writers | _holders(store, forged_images(store, (d.image for d in every))))
    apply_decisions(store, sets)

    outcomes = Counter(row.outcome for own in sets.values() for row, _ in own.changes.values() if row.content)
    written = write_changes(store, sets.values()) + _first_mandates(store, _newcomers(store, said))
    return Changes(written, outcomes[USED], outcomes[MARKED_FORGED[0]] + outcomes[_SUPERSEDED[0]])


def _newcomers(store: Store, said: Mapping[str, list[Decision]]) -> dict[str, list[Item]]:
    """The confirmed items that are the first on their accounts, by the writer who gets that mandate."""
    latest = filter(None, (latest_of(own, ON_THE_HAND) for own in said.values()))
    signers = {one.key: one.writer for one in latest if one.decision == GENUINE and one.writer}
    rows = [r for r in store.current(VERDICTS, set(signers)) if r.judgement.verdict == Verdict.UNKNOWN_WRITER]
    rule, newcomers = Settings.of(store.snapshot).accounts, defaultdict(list)
    mandates = Mandates(store, rule, (row.item for row in rows))
    for row in rows:
        item, writer = row.item, signers[row.key]
        if not (mandates.claim(item).signatories or mandates.was_ever_enrolled(item)):
            is_unnamed = writer == first_name_on(item, rule)
            newcomers[writer].append(item if is_unnamed else item._replace(writer=writer))
    return newcomers


def _first_mandates(store: Store, newcomers: Mapping[str, list[Item]]) -> list[Segment]:
    rule, rows = Settings.of(store.snapshot).accounts, []
    for writer, items in newcomers.items():
        stored, is_found = (
            store.current(MANDATES, {writer_key(writer)}),
            not any(item.writer for item in items),
        )
        # A scanned item states no terms, whatever columns its manifest has.
        accounts = [
            Item(item.item, item.source, account=item.account, routing=item.routing) for item in items
        ]
        rows += changed_mandates(writer, accounts, [], stored, rule, replacing=False, is_found=is_found)
    return store.write(MANDATES, [replace(row, revision=store.snapshot.number) for row in rows])


def apply_decisions(store: Store, sets: Mapping[str, ReferenceSet]) -> None:
    """Bring these writers' references into line with all the stored decisions."""
    if not sets:
        return
    named = store.read(DECISIONS, columns=["writer"]).filter(pc.field("writer").isin(list(sets)))
    said = decisions_on(store, set(named["key"].to_pylist()))
    by_writer = defaultdict(list)
    for decision in filter(None, (latest_of(own, ON_THE_HAND) for own in said.values())):
        by_writer[decision.writer].append(decision)
    images = {one.image for own in said.values() for one in own}
    forged = forged_images(store, images | {one.image for own in sets.values() for one in own.used.values()})
    for writer, own in sets.items():
        for reference in list(own.used.values()):
            if reference.image in forged:
                own.withdraw(reference.item, *MARKED_FORGED)
        decisions = by_writer[writer]
        _confirm(
            store, own, writer, [d for d in decisions if d.decision == GENUINE and d.image not in forged]
        )
        for decision in decisions:
            if decision.decision == FORGED and decision.image:
                own.note_forged(_row(writer, decision.item, *MARKED_FORGED, image=decision.image))


def _holders(store: Store, images: Collection[str]) -> set[str]:
    """The writers who have any of these images as a reference."""
    if not images:
        return set()
    rows = store.read(REFERENCES, columns=["writer", "image"]).filter(pc.field("image").isin(list(images)))
    return set(rows["writer"].to_pylist())


def _confirm(store: Store, own: ReferenceSet, writer: str, decisions: list[Decision]) -> None:
    """Make the writer's most recent confirmed items their confirmed references."""
    images = {decision.item: decision.image for decision in decisions}
    held = {item: row for item, row in own.used.items() if row.origin == CONFIRMED}
    wanted = {one.key for one in decisions if one.item not in own.used and not may_be_overruled(store, one)}
    rows, rule = store.current(VERDICTS, wanted), Settings.of(store.snapshot).accounts
    offers: dict[str, tuple[Reference, SignatureRow]] = {}
    for row, signatures in zip(rows, signatures_of(store, rows), strict=True):
        one = _signed_by(writer, row, signatures)
        # An item whose image has changed since the decision is not what the analyst saw.
        if one and not one.problem and one.image == images[one.item]:
            columns = listed_columns(row.item, rule) | ink_columns(one)
            reference = _row(writer, one.item, USED, image=one.image, day=one.day, **columns)
            if not (reference.returned or reference in own.returns):
                offers[one.item] = reference, one

    chosen: set[str] = set()
    standing = [*(row for row, _ in offers.values()), *(row for item, row in held.items() if item in images)]
    for reference in sorted(standing, key=lambda row: (row.day, row.item), reverse=True):
        if len(chosen) == MOST[CONFIRMED]:
            break
        if reference.item in offers:
            own.add(reference, store.inks([offers[reference.item][1]])[0])
        if reference.item in own.used:
            chosen.add(reference.item)
    for item in held.keys() - chosen:
        own.withdraw(item, *_SUPERSEDED)


def _signed_by(writer: str, row: VerdictRow, signatures: list[SignatureRow]) -> SignatureRow | None:
    """The deciding signature, unless that passed as another signatory's and a second is theirs."""
    judgement = row.judgement
    others = judgement.others if judgement.verdict != Verdict.MISMATCH else ()
    theirs = (one for one in (judgement.deciding, *others) if one.signatory == writer)
    return signature_at(next(theirs, judgement.deciding).found, signatures)


def _row(writer: str, item: str, outcome: str, detail: str = "", **columns: Any) -> Reference:
    key = writer_key(writer)
    return Reference(
        key=key, item=item, writer=writer, origin=CONFIRMED, outcome=outcome, detail=detail, **columns
    )
