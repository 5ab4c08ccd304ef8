"""Writing a report's pages. Each is one task, so no picture passes through the driver."""

from paraph.places import Place
from paraph.reports.queue.page import render_page
from paraph.reports.queue.paging import FRONT_PAGE, Paging
from paraph.reports.summary import Summary
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.scanning.report.cards import cards_of
from paraph.store.scratch import QUEUED
from paraph.store.segments import Segment
from paraph.store.store import Store

#: The items whose inks and images are in memory at once.
_AT_ONCE = 64


def write_pages(session: Session, summary: Summary, paging: Paging, queued: list[Segment]) -> None:
    place = Place(summary.report)
    pages = batches(session, QUEUED, queued, 1, whole_keys=True)
    session.near(place, "write-pages", _write_page, pages, summary, paging)
    if paging.shares > 1 or not pages:
        (place / FRONT_PAGE).write(render_page(summary, []).encode())


def _write_page(store: Store, page: Segment, summary: Summary, paging: Paging) -> None:
    rows = sorted(store.batch(QUEUED, page), key=lambda row: row.claim)
    cards = [
        card for at in range(0, len(rows), _AT_ONCE) for card in cards_of(store, rows[at : at + _AT_ONCE])
    ]
    cards.sort(key=lambda card: (card.result.rank is None, card.result.rank, card.result.item))
    share, number = paging.place(rank) if (rank := cards[0].result.rank) else (1, 1)
    html = render_page(summary, cards, share, number)
    (Place(summary.report) / paging.file(share, number)).write(html.encode())
