"""The first half of enrolment: from listed images to each writer's stored references and mandates."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import pyarrow as pa

from paraph.archive.accounts import routing_key
from paraph.archive.items import Item
from paraph.enrolment.mandates import changed_mandates
from paraph.enrolment.references import (
    CONFIRMED,
    MOST,
    RETURNED,
    Admission,
    ReferenceSet,
    best_first,
    origin_of,
    reference_sets_of,
)
from paraph.examination import Search
from paraph.runtime.decoder import examine_items
from paraph.runtime.listing import as_entries
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches, merge
from paraph.store.columns import with_columns
from paraph.store.inks import ink_arrays
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import MANDATES, REFERENCES, VERDICTS, Entry, Reference
from paraph.store.versions import Settings
from paraph.workspace.decisions import forged_images
from paraph.workspace.mandates import Mandates
from paraph.workspace.writers import USED

_MOST_WRITERS_A_TASK = 32
_USUAL_REFERENCES = 8


@dataclass(frozen=True)
class Intake:
    search: Search
    #: Cheques dated later than this are not used.
    settled: datetime.date
    #: The listed writers lose the references and mandates that are not listed.
    replacing: bool


def as_offers(store: Store, items: list[Item], search: Search) -> pa.Table:
    """Keyed by writer. One that names only an account is its sole signatory's, or a new writer's."""
    rule = Settings.of(store.snapshot).accounts
    mandates = Mandates(store, rule, (item for item in items if not item.writer))
    doubts = []
    for item in items:
        doubt = ""
        if not item.writer and (account := rule.key(item.account or "")):
            signatories = list(mandates.claim(item).signatories)
            if len(signatories) > 1:
                doubt = f"Account {account} has several signatories. Say in a `writer` column who signed."
            else:
                routing = routing_key(item.routing or "")
                item.writer = (
                    signatories[0] if signatories else f"{routing}:{account}" if routing else account
                )
        doubts.append(doubt)
    offers = as_entries(store, items, search)
    return with_columns(Entry, offers, key=offers["claim"], detail=doubts)


def take_references(session: Session, offers: list[Segment], intake: Intake) -> list[Segment]:
    """Returns scratch rows that say what became of each offer."""
    writers = session.share(rows_in(offers) // _USUAL_REFERENCES, 1, _MOST_WRITERS_A_TASK)
    work = batches(session, VERDICTS, offers, writers, whole_keys=True)
    scratch = session.commit_each("read-references", _take, work, intake, unit="references")
    if mandates := [segment for segment in scratch if segment.table == MANDATES.name]:
        session.run.commit(merge(session, MANDATES, mandates), facts={"unpublished": True})
    return [segment for segment in scratch if segment.table == REFERENCES.name]


def write_changes(store: Store, reference_sets: Iterable[ReferenceSet]) -> list[Segment]:
    changes = [change for reference_set in reference_sets for change in reference_set.changes.values()]
    rows = [replace(reference, revision=store.snapshot.number) for reference, _ in changes]
    return store.write(REFERENCES, rows, [ink_arrays(ink) for _, ink in changes])


def _take(store: Store, batch: Segment, intake: Intake) -> list[Segment]:
    entries = store.batch(VERDICTS, batch)
    offers = {
        writer or "": best_first(list(some)) for writer, some in groupby(entries, lambda entry: entry.writer)
    }
    admission = Admission(Settings.of(store.snapshot).accounts, intake.settled, forged_images(store))
    reference_sets = reference_sets_of(store, offers)

    outcomes: list[Reference] = []
    waiting = [
        offer
        for writer, some in offers.items()
        for offer in _unread(reference_sets[writer], some, admission, intake.replacing, outcomes)
    ]
    outcomes += _read(waiting, reference_sets, admission, intake.search)
    # A writer whose new references are all unusable keeps the old ones.
    served = {outcome.writer for outcome in outcomes if outcome.outcome == USED}
    kept = [
        reference_set
        for writer, reference_set in reference_sets.items()
        if writer in served or not intake.replacing
    ]

    known = defaultdict(list)
    for mandate in store.current(MANDATES, {entry.key for entry in entries}):
        known[mandate.writer].append(mandate)
    mandates = [
        replace(mandate, revision=store.snapshot.number)
        for writer, some in offers.items()
        if writer
        for mandate in changed_mandates(
            writer, some, known[writer], admission.rule, intake.replacing and writer in served
        )
    ]
    return (
        write_changes(store, kept)
        + store.write(MANDATES, mandates, scratch=True)
        + store.write(REFERENCES, outcomes, scratch=True)
    )


def _unread(
    reference_set: ReferenceSet,
    offers: Sequence[Entry],
    admission: Admission,
    replacing: bool,
    outcomes: list[Reference],
) -> list[Entry]:
    """Settle what can be settled without images, and return the other offers."""
    for offer in offers:
        if offer.returned and offer.writer:
            reference_set.note_return(admission.row(offer, *RETURNED))
    returned = reference_set.returned
    listed = {offer.item for offer in offers}
    for item, reference in list(reference_set.used.items()):
        if reference.cheque in returned:
            reference_set.withdraw(item, *RETURNED)
        elif replacing and item not in listed and reference.origin != CONFIRMED:
            reference_set.withdraw(item, "replaced", "A later enrolment replaced it.")
    unread = []
    for offer in offers:
        known = reference_set.used.get(offer.item)
        if refusal := admission.refusal(offer, returned):
            outcomes.append(refusal)
        elif known and offer.stamp and known.fingerprint == offer.fingerprint:
            outcomes.append(known)
        else:
            unread.append(offer)
    return unread


def _read(
    waiting: list[Entry], reference_sets: dict[str, ReferenceSet], admission: Admission, search: Search
) -> list[Reference]:
    """Read in rounds, each only as many as there is room for: a writer may have thousands of paid cheques."""
    outcomes = []
    while waiting:
        room = {(writer, origin): d.room(origin) for writer, d in reference_sets.items() for origin in MOST}
        now: list[Entry] = []
        later: list[Entry] = []
        for offer in waiting:
            reference_set, origin = reference_sets[offer.writer or ""], origin_of(offer)
            if offer.item in reference_set.used:
                now.append(offer)
            elif reference_set.room(origin) <= 0:
                detail = f"The writer has {MOST[origin]} references of this kind, which is enough."
                outcomes.append(admission.row(offer, "not needed", detail))
            else:
                room[offer.writer or "", origin] -= 1
                (now if room[offer.writer or "", origin] >= 0 else later).append(offer)
        for offer, seen in zip(now, examine_items(now, [search] * len(now)), strict=True):
            row = admission.examined(offer, seen)
            outcomes.append(
                reference_sets[row.writer].add(row, seen.ink) if seen.ink and row.outcome == USED else row
            )
        waiting = later
    return outcomes
