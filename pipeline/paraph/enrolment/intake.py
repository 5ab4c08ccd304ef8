"""The images that name their writer: from the listing to that writer's stored references."""

import datetime
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

from paraph.enrolment.admission import Admission
from paraph.enrolment.attribution import of_writer
from paraph.enrolment.confirmed import refind_confirmed
from paraph.enrolment.mandates import stated_terms
from paraph.enrolment.offer_results import write_offer_results
from paraph.enrolment.reading import read, sample_of
from paraph.enrolment.references import ACCEPTED, MOST, ReferenceSet, reference_sets_of, write_changes
from paraph.enrolment.selection import REPLACED, admit
from paraph.enrolment.writing import Writing, listed_as, stored_writings
from paraph.finding.signature import FINDER_VERSION
from paraph.runtime.decoder import examine_items
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.store.scratch import OFFERS, Offer
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, SPECIMEN, Reference
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import ForgedImages

_MOST_KEYS_A_TASK = 32
_USUAL_REFERENCES = 8


@dataclass(frozen=True)
class Intake:
    #: When the enrolment began.
    now: str
    #: Cheques dated later than this are not used.
    settled: datetime.date
    #: The listed writers lose the references and mandates that are not listed.
    replacing: bool
    #: References that an older finder found are read again.
    refind: bool = False

    def admission(self, store: Store) -> Admission:
        return Admission(Settings.of(store.snapshot).accounts, self.settled, ForgedImages(store), self.now)


@dataclass(frozen=True)
class _Plan:
    """What is settled of one writer's offers before any image is read."""

    own: ReferenceSet
    listed: list[Offer]
    #: The references that are listed again as they were, and those of them that need not be read again.
    unchanged: list[Reference]
    known: list[Reference]
    #: The offers to read, and the outcomes of those that are passed over.
    sample: list[Offer]
    unread: list[Reference]


def take_references(session: Session, offers: list[Segment], intake: Intake) -> list[Segment]:
    """Returns scratch rows that say what became of each offer."""
    return session.commit_each("read-references", _take, tasks_of(session, offers), intake, unit="references")


def tasks_of(session: Session, offers: list[Segment]) -> list[Segment]:
    """Batches that each hold all the offers of a few writers or accounts."""
    keys = session.share(rows_in(offers) // _USUAL_REFERENCES, 1, _MOST_KEYS_A_TASK)
    return batches(session, OFFERS, offers, keys, whole_keys=True)


@contextmanager
def replacing_unlisted(own: ReferenceSet, listed: Container[str], intake: Intake) -> Iterator[None]:
    """Withdraw what an enrolment replaces. A writer whose new references are all unusable keeps the old."""
    for row in list(own.used.values()) if intake.replacing else ():
        if listed_as(row) not in listed and row.origin != CONFIRMED:
            own.withdraw(row.item, *REPLACED)
    yield
    if not any(listed_as(row) in listed for row in own.used.values()):
        own.restore(REPLACED[0])


def _take(store: Store, batch: Segment, intake: Intake) -> list[Segment]:
    every, admission = store.batch(OFFERS, batch), intake.admission(store)
    offers = {writer: list(some) for writer, some in groupby(every, lambda one: one.item.writer or "")}
    sets = reference_sets_of(store, offers)
    returns = [offer for offer in every if offer.item.returned and offer.item.writer]
    for offer, seen in zip(returns, examine_items(store, returns), strict=True):
        sets[offer.item.writer or ""].note_return(admission.returned(offer, seen))

    outcomes: list[Reference | Writing] = []
    plans = {
        writer: _plan(own, [offer for offer in offers[writer] if not offer.is_echo], admission, intake)
        for writer, own in sets.items()
    }
    found = read(store, [(plan.sample, plan.own.returns) for plan in plans.values()], admission)
    for (writer, plan), (new, unusable) in zip(plans.items(), found, strict=True):
        with replacing_unlisted(plan.own, {offer.item_id for offer in plan.listed}, intake):
            rows, refused = _take_writer(writer, plan, new, unusable)
        # Terms that contradict each other stop the run before any training.
        accepted = {listed_as(row) for row in rows if row.outcome in ACCEPTED}
        stated_terms(
            writer, [offer.item for offer in plan.listed if offer.item_id in accepted], admission.rule
        )
        outcomes += rows + refused
    if intake.refind:
        outcomes += refind_confirmed(store, sets)
    return write_changes(store, sets.values()) + write_offer_results(store, outcomes)


def _plan(own: ReferenceSet, offers: list[Offer], admission: Admission, intake: Intake) -> _Plan:
    fingerprints = {offer.item_id: offer.fingerprint for offer in offers if offer.item.file_version}
    unchanged = [row for row in own.used.values() if fingerprints.get(listed_as(row)) == row.fingerprint]
    known = [row for row in unchanged if not (intake.refind and row.finder_version < FINDER_VERSION)]
    sample, unread = sample_of(offers, own.returns, admission, MOST[SPECIMEN], set(map(listed_as, unchanged)))
    wanted = {offer.item_id for offer in sample}
    known = [row for row in known if listed_as(row) in wanted]
    settled = set(map(listed_as, known))
    return _Plan(own, offers, unchanged, known, [one for one in sample if one.item_id not in settled], unread)


def _take_writer(
    writer: str, plan: _Plan, new: list[Writing], unusable: list[Reference]
) -> tuple[list[Reference], list[Writing]]:
    """The outcomes of one writer's offers, and apart from them the signatures that are not the writer's."""
    own = plan.own
    # Today's finder refuses what an older one took. A file that cannot be read says nothing on that.
    causes = {row.item: row for row in unusable if row.outcome != Verdict.UNREADABLE}
    for row in plan.unchanged:
        if cause := causes.get(listed_as(row)):
            own.withdraw(row.item, cause.outcome, cause.detail)
    enrolled = stored_writings(own.store, list(own.used.values())) if new else []
    sorted_out = of_writer(writer, enrolled, new)
    admitted = admit(own, [one for one in sorted_out if not one.is_refused])
    kept = [own.changes.get(row.item, (row, None))[0] for row in plan.known]
    return plan.unread + unusable + kept + admitted, [one for one in sorted_out if one.is_refused]
