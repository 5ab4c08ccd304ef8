"""The first half of enrolment: from listed images to each writer's stored references."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from paraph.archive.accounts import routing_key
from paraph.archive.items import Item
from paraph.enrolment.admission import Admission, best_first, origin_of
from paraph.enrolment.confirmed import refind_confirmed
from paraph.enrolment.mandates import stated_terms
from paraph.enrolment.references import (
    ACCEPTED,
    MOST,
    NOT_NEEDED,
    ReferenceSet,
    reference_sets_of,
    write_changes,
)
from paraph.finding.signature import FINDER_VERSION
from paraph.options import Search
from paraph.runtime.decoder import examine_items
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.store.columns import with_columns
from paraph.store.scratch import OFFERS, Offer
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, PAID_CHEQUE, REFERENCES, USED, Reference
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import forged_images
from paraph.workspace.items import item_rows
from paraph.workspace.mandates import Mandates
from paraph.workspace.on_us import check_accounts_stay_apart, with_serials_apart

_MOST_WRITERS_A_TASK = 32
_USUAL_REFERENCES = 8
_REPLACED = "replaced", "A later enrolment replaced it."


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


def write_offers(store: Store, items: list[Item], search: Search) -> list[Segment]:
    """An item that names only an account is its sole signatory's, or a new writer's."""
    rule, as_cheques = Settings.of(store.snapshot).accounts, with_serials_apart(store, items)
    items = [
        new if origin_of(old) == PAID_CHEQUE else old for old, new in zip(items, as_cheques, strict=True)
    ]
    check_accounts_stay_apart((item for item in items if origin_of(item) != PAID_CHEQUE), rule)
    mandates = Mandates(store, rule, (item for item in items if item.returned or not item.writer))

    def attributed(item: Item) -> tuple[Item, str]:
        if item.writer or not (account := rule.key(item.account or "")):
            return item, ""
        signatories = list(mandates.claim(item).signatories)
        if len(signatories) > 1 and not item.returned:
            return item, f"Account {account} has several signatories. Say in a `writer` column who signed."
        routing = routing_key(item.routing or "")
        newcomer = f"{routing}:{account}" if routing else account
        return item._replace(writer=signatories[0] if signatories else newcomer), ""

    def offers(some: Sequence[Item], **columns: object) -> list[Segment]:
        rows = item_rows(some, search, rule)
        return store.write(OFFERS, with_columns(Offer, rows, key=rows["claim"], **columns))

    named, doubts = zip(*map(attributed, items), strict=True)
    # Whoever signed a returned cheque, it may be the reference of any of its account's signatories.
    echoes = [
        item._replace(writer=writer)
        for item in named
        if item.returned
        for writer in sorted(mandates.ever_on_account(item) - {item.writer})
    ]
    return offers(named, doubt=list(doubts)) + offers(echoes, is_echo=True)


def take_references(session: Session, offers: list[Segment], intake: Intake) -> list[Segment]:
    """Returns scratch rows that say what became of each offer."""
    writers = session.share(rows_in(offers) // _USUAL_REFERENCES, 1, _MOST_WRITERS_A_TASK)
    work = batches(session, OFFERS, offers, writers, whole_keys=True)
    return session.commit_each("read-references", _take, work, intake, unit="references")


def _take(store: Store, batch: Segment, intake: Intake) -> list[Segment]:
    every = store.batch(OFFERS, batch)
    offers = {writer: best_first(some) for writer, some in groupby(every, lambda one: one.item.writer or "")}
    rule = Settings.of(store.snapshot).accounts
    admission = Admission(rule, intake.settled, forged_images(store), intake.now)
    sets = reference_sets_of(store, offers)
    returns = [offer for offer in every if offer.item.returned and offer.item.writer]
    for offer, seen in zip(returns, examine_items(store, returns), strict=True):
        sets[offer.item.writer or ""].note_return(admission.returned(offer, seen))

    outcomes: list[Reference] = []
    waiting = [
        offer
        for writer, some in offers.items()
        for offer in _unread(
            sets[writer], [one for one in some if not one.is_echo], admission, intake, outcomes
        )
    ]
    outcomes += _read(store, waiting, sets, admission)
    accepted = {(row.writer, row.item) for row in outcomes if row.outcome in ACCEPTED}
    for writer, some in offers.items():  # terms that contradict each other stop the run before any training
        stated_terms(writer, [one.item for one in some if (writer, one.item_id) in accepted], rule)
    if intake.replacing:
        # A writer whose new references are all unusable keeps the old ones.
        for writer in sets.keys() - {row.writer for row in outcomes if row.outcome == USED}:
            sets[writer].restore(_REPLACED[0])
    if intake.refind:
        outcomes += refind_confirmed(store, sets)
    return write_changes(store, sets.values()) + store.write(REFERENCES, outcomes, scratch=True)


def _unread(
    own: ReferenceSet,
    offers: Sequence[Offer],
    admission: Admission,
    intake: Intake,
    outcomes: list[Reference],
) -> list[Offer]:
    """Settle what can be settled without images, and return the other offers."""
    listed = {offer.item_id for offer in offers}
    for item, reference in list(own.used.items()):
        if intake.replacing and item not in listed and reference.origin != CONFIRMED:
            own.withdraw(item, *_REPLACED)
    unread = []
    for offer in offers:
        known = _unchanged(own, offer)
        if refusal := admission.refusal(offer, own.returns):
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
                outcomes.append(admission.row(offer, NOT_NEEDED, detail))
            else:
                room[writer, origin] -= 1
                (now if room[writer, origin] >= 0 else later).append(offer)
        for offer, seen in zip(now, examine_items(store, now), strict=True):
            own = sets[offer.item.writer or ""]
            row, ink = admission.examined(offer, seen, own.returns)
            # Today's finder refuses what an older one took. A file that cannot be read says nothing on that.
            if not ink and _unchanged(own, offer) and seen.problem != Verdict.UNREADABLE:
                own.withdraw(row.item, row.outcome, row.detail)
            outcomes.append(own.add(row, ink) if ink else row)
        waiting = later
    return outcomes
