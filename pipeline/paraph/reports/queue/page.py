"""A report's pages: the queue of items to review, and the figures of the run."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paraph.reports.queue.paging import Paging
from paraph.reports.queue.pictures import SHEET, Cheque, Comparison
from paraph.reports.rendering import data_url, render
from paraph.reports.summary import Summary
from paraph.verdicts import FORGED, GENUINE, PAY, RESCAN, RETURN, Result, Verdict

_HEADLINES = {
    Verdict.UNREADABLE: "The image could not be read",
    Verdict.POOR_IMAGE: "The image is too poor to judge",
    Verdict.UNSIGNED: "No signature was found",
    Verdict.UNKNOWN_WRITER: "There are no references to compare with",
    Verdict.MISMATCH: "The signature did not pass",
    Verdict.COPIED: "The same writing is on another document",
    Verdict.DUPLICATE: "This cheque was presented twice",
    Verdict.OUTSIDE_MANDATE: "The account's mandate does not cover this",
    Verdict.MATCH: "The signature is like the references",
}
#: `genuine` pays the cheque, so it is not offered where a genuine signature is not enough.
_CHOICES = {
    Verdict.UNREADABLE: (PAY, RETURN, RESCAN),
    Verdict.POOR_IMAGE: (PAY, RETURN, RESCAN),
    Verdict.UNSIGNED: (PAY, RETURN, RESCAN),
    Verdict.UNKNOWN_WRITER: (GENUINE, FORGED, PAY, RETURN),
    Verdict.MISMATCH: (GENUINE, FORGED, PAY, RETURN, RESCAN),
    Verdict.COPIED: (GENUINE, FORGED, PAY, RETURN),
    Verdict.DUPLICATE: (FORGED, PAY, RETURN),
    Verdict.OUTSIDE_MANDATE: (FORGED, PAY, RETURN, RESCAN),
    Verdict.MATCH: (GENUINE, FORGED, PAY, RETURN),
}
_KEYS = {GENUINE: "g", FORGED: "f", PAY: "p", RETURN: "r", RESCAN: "s"}


@dataclass(frozen=True)
class Original:
    """The document that a copy repeats, or the other presentation of a duplicate."""

    signature: bytes | None = None
    cheque: Cheque | None = None
    serial: str | None = None
    date: datetime.date | None = None
    amount: Decimal | None = None


@dataclass(frozen=True)
class Card:
    """All that a page shows of one item."""

    result: Result
    #: One for each signature, the deciding one first.
    comparisons: Sequence[Comparison] = ()
    cheque: Cheque | None = None
    original: Original | None = None
    #: The signatories among whom a reviewer must choose to call it genuine.
    signers: Sequence[str] = ()


def render_page(summary: Summary, cards: Sequence[Card], share: int = 1, page: int = 1) -> str:
    """One self-contained HTML file. `cards` come riskiest first. Without any, it lists the shares."""
    # A picture is embedded once however many cards show it, and decoded only when one does.
    pictures = dict.fromkeys(filter(None, (picture for card in cards for picture in _pictures(card))))
    return render(
        "report",
        scripts=("decisions.js", "queue.js"),
        summary=summary,
        total=sum(summary.verdicts.values()),
        cards=cards,
        paging=Paging.of(summary.referred.items, summary.shares, summary.capacity),
        share=share,
        page=page,
        headlines=_HEADLINES,
        choices=_CHOICES,
        keys=_KEYS,
        sheet=SHEET,
        picture_numbers={picture: number for number, picture in enumerate(pictures)},
        picture_urls=map(data_url, pictures),
    )


def _pictures(card: Card) -> Iterator[bytes | None]:
    original = card.original or Original()
    yield original.signature
    yield from (cheque.picture for cheque in (card.cheque, original.cheque) if cheque)
    for comparison in card.comparisons:
        yield comparison.signature
        yield from (picture for own in comparison.references.values() for picture in own)
