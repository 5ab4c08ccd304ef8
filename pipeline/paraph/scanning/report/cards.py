"""The pictures of the few items that a report's page shows."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.images.page import Page
from paraph.examination import sha256
from paraph.features.copies.compare import compare
from paraph.finding.signature import Ink
from paraph.reports.queue.pictures import Drawing, Pictures, draw_pictures
from paraph.runtime.session import Session
from paraph.store.columns import to_columns, to_rows
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import SignatureRow, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import Result, Verdict
from paraph.workspace.mandates import Mandates
from paraph.workspace.results import as_results
from paraph.workspace.signatures import ever_found, signature_at, signatures_of
from paraph.workspace.writers import references

_LEAST_BATCH, _MOST_BATCH = 16, 64


def draw_cards(
    session: Session, ranked: list[tuple[VerdictRow, int | None]]
) -> list[tuple[Result, Pictures]]:
    rows = [row for row, _ in ranked]
    by_claim = sorted(rows, key=lambda row: row.claim)
    size = session.share(len(rows), _LEAST_BATCH, _MOST_BATCH, turns=1)
    work = [by_claim[start : start + size] for start in range(0, len(by_claim), size)]
    pictures = {
        item: drawn for some in session.map("draw-pictures", _draw, work) for item, drawn in some.items()
    }
    results = to_rows(Result, as_results(to_columns(VerdictRow, rows)))
    return [
        (replace(result, rank=rank), pictures[result.item])
        for result, (_, rank) in zip(results, ranked, strict=True)
    ]


def _draw(store: Store, rows: list[VerdictRow]) -> dict[str, Pictures]:
    inks = _deciding_inks(store, rows)
    signatories = {row.judgement.deciding.signatory for row in rows}
    by_writer = references(store, {writer_key(writer) for writer in signatories if writer})
    every = iter(store.inks([reference for used in by_writer.values() for reference in used]))
    theirs = {
        writer: {reference.item: next(every) for reference in used} for writer, used in by_writer.items()
    }
    # Rows come by claim, so only the last few writers' drawings are worth their memory.
    drawings = lru_cache(4)(lambda writer: list(map(Drawing, theirs.get(writer, {}).values())))
    originals = _originals(store, [row for row in rows if row.judgement.copy_of])

    whole = [row.item for row in rows if _shows_page(row, inks.get(row.item_id))]
    images = dict(zip((item.item for item in whole), fetch(whole, store.scratch), strict=True))
    pictures = {}
    for row in rows:
        deciding, copy_of = row.judgement.deciding, row.judgement.copy_of or ""
        page, ink = _page(row, images.get(row.item_id)), inks.get(row.item_id)
        reference = theirs.get(deciding.signatory or "", {}).get(copy_of)
        pictures[row.item_id] = draw_pictures(
            ink,
            drawings(deciding.signatory),
            page.pixels if page else None,
            page.from_source(deciding.found) if page and deciding.found else None,
            _likest(ink, originals[copy_of]) if ink and copy_of in originals else reference,
        )
    return pictures


def _deciding_inks(store: Store, rows: list[VerdictRow]) -> dict[str, Ink]:
    deciding = [
        signature
        for row, own in zip(rows, signatures_of(store, rows), strict=True)
        if (signature := signature_at(row.judgement.deciding.found, own))
    ]
    return dict(zip((signature.item for signature in deciding), store.inks(deciding), strict=True))


def _shows_page(row: VerdictRow, ink: Ink | None) -> bool:
    """A crop's ink shows all that there is to see, and an unreadable image may crash its decoder."""
    is_crop = ink and not (ink.from_cheque or row.item.box or row.judgement.others)
    return not is_crop and row.judgement.verdict != Verdict.UNREADABLE


def _page(row: VerdictRow, data: object) -> Page | None:
    """The archive may be gone, or hold another image by now."""
    if isinstance(data, bytes) and sha256(data) == row.image_sha256:
        return decode(data, row.item.page)
    return None


def _originals(store: Store, copies: list[VerdictRow]) -> dict[str, list[Ink]]:
    """All the ink of the items that these were copied from."""
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, (row.item for row in copies))
    claims = {key for row in copies for key in mandates.claims_of(row.judgement.deciding.signatory or "")}
    found = ever_found(store, claims, [row.judgement.copy_of or "" for row in copies])
    signatures = [signature for signature in to_rows(SignatureRow, found) if signature.content]
    originals = defaultdict(list)
    for signature, ink in zip(signatures, store.inks(signatures), strict=True):
        originals[signature.item].append(ink)
    return dict(originals)


def _likest(ink: Ink, others: list[Ink]) -> Ink:
    return max(others, key=lambda other: compare(ink, other).agreement) if len(others) > 1 else others[0]
