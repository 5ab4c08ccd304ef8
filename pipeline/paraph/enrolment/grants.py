"""The stage that stores mandates. It follows training, which has the last word on what is refused."""

from collections import defaultdict
from dataclasses import replace

from paraph.archive.items import Item
from paraph.enrolment.mandates import changed_mandates, terms_of
from paraph.enrolment.references import ACCEPTED
from paraph.enrolment.train import vetted
from paraph.enrolment.writing import listed_as
from paraph.runtime.compaction import compact
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align, merge
from paraph.store.columns import to_rows
from paraph.store.scratch import OFFER_RESULTS, OFFERS, Offer, OfferResult
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import MANDATES, USED
from paraph.store.versions import ModelVersion, Settings


def grant_mandates(
    session: Session, offers: list[Segment], outcomes: list[Segment], version: ModelVersion, replacing: bool
) -> list[str]:
    """Returns warnings. When `replacing`, the writers lose the mandates that are not listed."""
    parts = [part for part in align(session, MANDATES.full, offers, outcomes) if part.inputs[0]]
    granted = session.map("grant-mandates", _grant, parts, version, replacing)
    if mandates := [segment for written, _ in granted for segment in written]:
        session.run.commit(merge(session, MANDATES, mandates), facts={"unpublished": True})
    compact(session, [MANDATES])
    if refused := sum(count for _, count in granted):
        return [
            f"{refused:,} of the refused references state terms of a mandate. A refused row grants "
            "and changes no mandate, so put it right and enrol again."
        ]
    return []


def _grant(store: Store, part: Part, version: ModelVersion, replacing: bool) -> tuple[list[Segment], int]:
    """Scratch mandates, and how many refused rows state terms."""
    rule = Settings.of(store.snapshot).accounts
    rows = vetted(
        store, version, to_rows(OfferResult, store.read(OFFER_RESULTS, part.span, among=part.inputs[1]))
    )
    taken = {(row.writer, listed_as(row)) for row in rows if row.writer and row.outcome in ACCEPTED}
    served = {row.writer for row in rows if row.outcome == USED}
    accepted: dict[str, list[Item]] = defaultdict(list)
    refused: dict[str, list[Item]] = defaultdict(list)
    offers = to_rows(Offer, store.read(OFFERS, part.span, among=part.inputs[0]))
    named = {offer.item.writer for offer in offers if not (offer.is_attributed or offer.is_echo)}
    for offer in offers:
        writer = offer.item.writer or ""
        if not offer.is_echo:
            (accepted if (writer, offer.item_id) in taken else refused)[writer].append(offer.item)
    stored = defaultdict(list)
    for mandate in store.current(MANDATES, {row.key for row in rows}):
        stored[mandate.writer].append(mandate)
    mandates = [
        replace(mandate, revision=store.snapshot.number)
        for writer, items in accepted.items()
        for mandate in changed_mandates(
            writer,
            items,
            refused[writer],
            stored[writer],
            rule,
            replacing and writer in served,
            is_found=writer not in named,
        )
    ]
    ignored = sum(bool(terms_of(item)) for items in refused.values() for item in items)
    return store.write(MANDATES, mandates, scratch=True), ignored
