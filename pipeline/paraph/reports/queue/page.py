"""A report's `index.html`: the figures of a run, and the queue of items to review."""

from collections.abc import Sequence
from decimal import Decimal

from paraph.reports.queue.pictures import SHEET, Pictures
from paraph.reports.rendering import data_url, render
from paraph.reports.summary import Load, Summary
from paraph.verdicts import Result, Verdict

#: The most items on a page: more than a reviewer's day, and few enough to open within two seconds.
PAGE_LIMIT = 500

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


def render_page(summary: Summary, cards: Sequence[tuple[Result, Pictures]]) -> str:
    """One self-contained HTML file. `cards` come riskiest first."""
    cards = cards[:PAGE_LIMIT]
    referred = [result for result, _ in cards if result.verdict != Verdict.MATCH]
    left_off = Load(
        summary.referred.items - len(referred),
        summary.referred.amount - sum((result.amount or 0 for result in referred), Decimal(0)),
    )
    # A picture is embedded once however many cards show it, and decoded only when one does.
    pictures = dict.fromkeys(
        picture
        for _, shown in cards
        for picture in (shown.signature, shown.original, shown.cheque, *shown.references)
        if picture
    )
    return render(
        "report",
        scripts=("decisions.js", "queue.js"),
        summary=summary,
        total=sum(summary.verdicts.values()),
        cards=cards,
        shown_referred=len(referred),
        left_off=left_off,
        headlines=_HEADLINES,
        sheet=SHEET,
        picture_numbers={picture: number for number, picture in enumerate(pictures)},
        picture_urls=map(data_url, pictures),
    )
