"""The first half of enrolment: from listed images to each writer's stored references and mandates."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from paraph.archive.accounts import routing_key
from paraph.archive.items import Item
from paraph.enrolment.admission import Admission, best_first, origin_of
from paraph.enrolment.confirmed import refind_confirmed
from paraph.enrolment.mandates import changed_mandates
from paraph.enrolment.references import (
    CONFIRMED,
    MOST,
    RETURNED,
    ReferenceSet,
    reference_sets_of,
    write_changes,
)
from paraph.finding.signature import FINDER_VERSION
from paraph.options import Search
from paraph.runtime.decoder import examine_items
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches, merge
from paraph.store.columns import with_columns
from paraph.store.scratch import OFFERS, Offer
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import MANDATES, REFERENCES, USED, Reference
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import forged_images
from paraph.workspace.items import item_rows
from paraph.workspace.mandates import Mandates

_MOST_WRITERS_A_TASK = 32
_USUAL_REFERENCES = 8


@dataclass(frozen=True)
class Intake:
    #: Cheques dated later than this are not used.
    settled: datetime.date
    #: The listed writers lose the references and mandates that are not listed.
    replacing: bool
    #: References that an older finder found are read again.
    refind: bool = False


def write_offers(store: Store, items: list[Item], search: Search) -> list[Segment]:
    """An item that names only an account is its sole signatory's, or a new writer's."""
    rule = Settings.of(store.snapshot).accounts
    mandates = Mandates(store, rule, (item for item in items if not item.writer))

    def attributed(item: Item) -> tuple[Item, str]:
        if item.writer or not (account := rule.key(item.account or "")):
            return item, ""
        signatories = list(mandates.claim(item).signatories)
        if len(signatories) > 1:
            return item, f"Account {account} has several signatories. Say in a `writer` column who signed."
        routing = routing_key(item.routing or "")
        newcomer = f"{routing}:{account}" if routing else account
        return item._replace(writer=signatories[0] if signatories else newcomer), ""

    named, doubts = zip(*map(attributed, items), strict=True)
    rows = item_rows(named, search, rule)
    return store.write(OFFERS, with_columns(Offer, rows, key=rows["claim"], doubt=list(doubts)))


def take_references(session: Session, offers: list[Segment], intake: Intake) -> list[Segment]:
    """Returns scratch rows that say what became of each offer."""
    writers = session.share(rows_in(offers) // _USUAL_REFERENCES, 1, _MOST_WRITERS_A_TASK)
    work = batches(session, OFFERS, offers, writers, whole_keys=True)
    scratch = session.commit_each("read-references", _take, work, intake, unit="references")
    if mandates := [segment for segment in scratch if segment.table == MANDATES.name]:
        session.run.commit(merge(session, MANDATES, mandates), facts={"unpublished": True})
    return [segment for segment in scratch if segment.table == REFERENCES.name]


def _take(store: Store, batch: Segment, intake: Intake) -> list[Segment]:
    every = store.batch(OFFERS, batch)
    offers = {writer: best_first(some) for writer, some in groupby(every, lambda one: one.item.writer or "")}
    admission = Admission(Settings.of(store.snapshot).accounts, intake.settled, forged_images(store))
    sets = reference_sets_of(store, offers)

    outcomes: list[Reference] = []
    waiting = [
        offer
        for writer, some in offers.items()
        for offer in _unread(sets[writer], some, admission, intake, outcomes)
    ]
    outcomes += _read(store, waiting, sets, admission)
    # A writer whose new references are all unusable keeps the old ones.
    served = {outcome.writer for outcome in outcomes if outcome.outcome == USED}
    kept = {writer: own for writer, own in sets.items() if writer in served or not intake.replacing}
    if intake.refind:
        outcomes += refind_confirmed(store, kept)

    known = defaultdict(list)
    for mandate in store.current(MANDATES, {offer.key for offer in every}):
        known[mandate.writer].append(mandate)
    mandates = [
        replace(mandate, revision=store.snapshot.number)
        for writer, some in offers.items()
        if writer
        for mandate in changed_mandates(
            writer,
            [offer.item for offer in some],
            known[writer],
            admission.rule,
            intake.replacing and writer in served,
        )
    ]
    return (
        write_changes(store, kept.values())
        + store.write(MANDATES, mandates, scratch=True)
        + store.write(REFERENCES, outcomes, scratch=True)
    )


def _unread(
    own: ReferenceSet,
    offers: Sequence[Offer],
    admission: Admission,
    intake: Intake,
    outcomes: list[Reference],
) -> list[Offer]:
    """Settle what can be settled without images, and return the other offers."""
    for offer in offers:
        if offer.item.returned and offer.item.writer:
            own.note_return(admission.row(offer, *RETURNED))
    listed = {offer.item_id for offer in offers}
    for item, reference in list(own.used.items()):
        if reference.cheque in own.returned:
            own.withdraw(item, *RETURNED)
        elif intake.replacing and item not in listed and reference.origin != CONFIRMED:
            own.withdraw(item, "replaced", "A later enrolment replaced it.")
    unread = []
    for offer in offers:
        known = _unchanged(own, offer)
        if refusal := admission.refusal(offer, own.returned):
            outcomes.append(refusal)
        elif known and not (intake.refind and known.finder_version < FINDER_VERSION):
            outcomes.append(known)
        else:
            unread.append(offer)
    return unread


def _unchanged(own: ReferenceSet, offer: Offer) -> Reference | None:
    """The reference in use that was read from this very file."""
    known = own.used.get(offer.item_id)
    return known if known and offer.item.file_version and known.fingerprint == offer.fingerprint else None


def _read(
    store: Store, waiting: list[Offer], sets: dict[str, ReferenceSet], admission: Admission
) -> list[Reference]:
    """Read in rounds, each only as many as there is room for: a writer may have thousands of paid cheques."""
    outcomes = []
    while waiting:
        room = {(writer, origin): own.room(origin) for writer, own in sets.items() for origin in MOST}
        now: list[Offer] = []
        later: list[Offer] = []
        for offer in waiting:
            writer, origin = offer.item.writer or "", origin_of(offer.item)
            if offer.item_id in sets[writer].used:
                now.append(offer)
            elif sets[writer].room(origin) <= 0:
                detail = f"The writer has {MOST[origin]} references of this kind, which is enough."
                outcomes.append(admission.row(offer, "not needed", detail))
            else:
                room[writer, origin] -= 1
                (now if room[writer, origin] >= 0 else later).append(offer)
        for offer, seen in zip(now, examine_items(store, now), strict=True):
            row, ink = admission.examined(offer, seen)
            own = sets[row.writer]
            # Today's finder refuses what an older one took. A file that cannot be read says nothing on that.
            if not ink and _unchanged(own, offer) and seen.problem != Verdict.UNREADABLE:
                own.withdraw(row.item, row.outcome, row.detail)
            outcomes.append(own.add(row, ink) if ink else row)
        waiting = later
    return outcomes
