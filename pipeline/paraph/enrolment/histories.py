"""The images that name only an account: its hands are told apart, and each then goes to its writer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count, groupby

from paraph.archive.accounts import routing_key, same_bank
from paraph.archive.items import Item
from paraph.enrolment.admission import Admission
from paraph.enrolment.attribution import of_account
from paraph.enrolment.intake import Intake, replacing_unlisted, tasks_of
from paraph.enrolment.mandates import strictest_terms, terms_of
from paraph.enrolment.offer_results import write_offer_results
from paraph.enrolment.reading import read, sample_of
from paraph.enrolment.references import ACCEPTED, reference_sets_of, write_changes
from paraph.enrolment.returns import Returns
from paraph.enrolment.selection import admit
from paraph.enrolment.writing import Writing, stored_writings
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.columns import to_rows
from paraph.store.inks import ink_arrays, ink_of
from paraph.store.keys import writer_key
from paraph.store.scratch import OFFER_RESULTS, OFFERS, Offer
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import MANDATES, REFERENCES, Reference
from paraph.workspace.mandates import Mandates, first_name_on
from paraph.workspace.writers import references

#: So many of an account's cheques show a hand that signs one in twenty twice, with a chance of 96%.
_MOST_READ = 96
_WHICH_BANK = "no writer", "Several banks have an enrolled account of this number. Give the routing number."


@dataclass(frozen=True, kw_only=True)
class _Plan:
    """What is known of one account before any image is read."""

    offers: list[Offer]
    #: Those to read, and the outcomes of the others.
    sample: list[Offer]
    unread: list[Reference]
    returns: Returns
    routing: str | None
    first_name: str
    enrolled: list[Reference]
    #: Who may sign now, and who ever might.
    signatories: list[str]
    holders: set[str]
    #: The bank has named none of them.
    is_open: bool


@dataclass
class _Sorted:
    """What is known of some accounts once their hands are told apart."""

    #: The signatures that have a writer and their offers, both keyed by that writer.
    attributed: list[Writing] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    left_out: list[Reference | Writing] = field(default_factory=list)


def take_histories(
    session: Session, unnamed: list[Segment], named: list[Segment], intake: Intake
) -> tuple[list[Segment], list[Segment]]:
    """Returns the offers as their writers', and scratch rows that say what became of each."""
    written = session.commit_each(
        "tell-hands-apart", _sort, tasks_of(session, unnamed), intake, unit="references"
    )
    found, offers, left_out = (
        [segment for segment in written if segment.table == table.name]
        for table in (REFERENCES, OFFERS, OFFER_RESULTS)
    )
    # A writer may sign on several accounts, so their signatures must meet before any are chosen.
    size = session.share(rows_in(found), 1, REFERENCES.full)
    listed = offers + named if intake.replacing else []
    parts = [part for part in align(session, size, found, listed) if part.inputs[0]]
    return offers, left_out + session.commit_each("choose-references", _choose, parts, intake, unit="tasks")


def _sort(store: Store, batch: Segment, intake: Intake) -> list[Segment]:
    every, admission, result = store.batch(OFFERS, batch), intake.admission(store), _Sorted()
    accounts = {offer.key: offer.item._replace(writer=None) for offer in every}
    mandates = Mandates(store, admission.rule, accounts.values())
    plans = []
    for _, offers in groupby(every, lambda offer: offer.key):
        for unnamed, named in _by_bank(list(offers)):
            if plan := _plan(store, unnamed, named, mandates, admission):
                plans.append(plan)
            else:
                result.left_out += [admission.row(offer, *_WHICH_BANK) for offer in unnamed]
    found = read(store, [(plan.sample, plan.returns) for plan in plans], admission)
    for plan, (new, unusable) in zip(plans, found, strict=True):
        _sort_account(store, plan, new, unusable, result)
    rows, inks = [one.row for one in result.attributed], [ink_arrays(one.ink) for one in result.attributed]
    return (
        store.write(REFERENCES, rows, inks, scratch=True)
        + store.write(OFFERS, result.offers)
        + write_offer_results(store, result.left_out)
    )


def _by_bank(offers: list[Offer]) -> Iterator[tuple[list[Offer], set[str]]]:
    """Banks share account numbers. Each one's unnamed offers, and the signatories whom others name."""
    routings = [routing_key(offer.item.routing or "") or "" for offer in offers]
    stated = set(routings) - {""}
    by_bank = defaultdict(list)
    for offer, routing in zip(offers, routings, strict=True):
        if not offer.item.writer:
            by_bank[routing or (min(stated) if len(stated) == 1 else "")].append(offer)
    for bank, unnamed in by_bank.items():
        theirs = (offer for offer, routing in zip(offers, routings, strict=True) if same_bank(routing, bank))
        yield unnamed, {offer.item.writer for offer in theirs if offer.item.writer}


def _plan(
    store: Store, offers: list[Offer], named: set[str], mandates: Mandates, admission: Admission
) -> _Plan | None:
    """None if the account could be one of several banks'."""
    account = max((offer.item for offer in offers), key=lambda item: bool(item.routing))
    stored = mandates.ever_stated(account)
    if len({row.routing for row in stored} - {""}) > 1:
        return None
    first = first_name_on(account, admission.rule)
    writers = named | {row.writer for row in stored if row.writer}
    writers |= _without_mandate(store, first, account, admission)
    sets = reference_sets_of(store, writers | {first})
    returns = Returns.of_all(admission.rule.key(first), (own.returns for own in sets.values()))
    sample, unread = sample_of(offers, returns, admission, _MOST_READ)
    return _Plan(
        offers=offers,
        sample=sample,
        unread=unread,
        returns=returns,
        routing=account.routing,
        first_name=first,
        enrolled=[row for writer in sorted(writers) for row in sets[writer].used.values()],
        signatories=sorted(named | set(mandates.claim(account).signatories)),
        holders={row.writer for row in stored} | named,
        is_open=not named and all(row.is_found for row in stored),
    )


def _sort_account(
    store: Store, plan: _Plan, new: list[Writing], unusable: list[Reference], result: _Sorted
) -> None:
    offers, unread = plan.offers, plan.unread
    enrolled, names = stored_writings(store, plan.enrolled), _free_names(store, plan.first_name)
    sorted_out = of_account(enrolled, new, names, plan.signatories, is_open=plan.is_open)

    attributed = [_keyed(one) for one in sorted_out if not one.is_refused]
    result.attributed += attributed
    result.left_out += [*unread, *unusable, *(one for one in sorted_out if one.is_refused)]
    # Nothing says whom a row's terms are meant for, so a new signatory has the strictest of the account's.
    terms = strictest_terms(offer.item for offer in offers)
    by_id = {offer.item_id: offer for offer in plan.sample}
    for writer, item in sorted({(one.row.writer, one.row.item) for one in attributed}):
        theirs = by_id[item].item._replace(
            writer=writer, routing=plan.routing, **({} if writer in plan.holders else terms)
        )
        result.offers.append(replace(by_id[item], key=writer_key(writer), item=theirs, is_attributed=True))
    refused = {row.item for row in unread + unusable if row.outcome not in ACCEPTED}
    result.offers += [offer for offer in offers if offer.item_id in refused and terms_of(offer.item)]


def _keyed(writing: Writing) -> Writing:
    return replace(writing, row=replace(writing.row, key=writer_key(writing.row.writer)))


def _names(first: str) -> Iterator[str]:
    return chain([first], (f"{first}/{number}" for number in count(2)))


def _free_names(store: Store, first: str) -> Iterator[str]:
    for name in _names(first):
        if not (references(store, {writer_key(name)}) or store.current(MANDATES, {writer_key(name)})):
            yield name


def _without_mandate(store: Store, first: str, account: Item, admission: Admission) -> set[str]:
    """The hands of this account that an enrolment stored before it was interrupted."""
    writers, key = set(), admission.rule.key(account.account or "")
    for name in _names(first):
        if not (used := references(store, {writer_key(name)}).get(name)):
            break
        writers |= {name for row in used if row.fields.account == key}
    return writers


def _choose(store: Store, part: Part, intake: Intake) -> list[Segment]:
    found, offers = part.inputs
    rows = to_rows(Reference, store.read(REFERENCES, part.span, among=found))
    inks = map(ink_of, store.records_at([(row.segment, row.position) for row in rows], found))
    by_writer = defaultdict(list)
    for row, ink in zip(rows, inks, strict=True):
        by_writer[row.writer].append(Writing(row, ink))
    sets, outcomes = reference_sets_of(store, by_writer), []
    listed = {offer.item_id for offer in to_rows(Offer, store.read(OFFERS, part.span, among=offers))}
    for writer, own in sets.items():
        with replacing_unlisted(own, listed, intake):
            outcomes += admit(own, by_writer[writer])
    return write_changes(store, sets.values()) + write_offer_results(store, outcomes)
