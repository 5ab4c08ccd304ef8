"""The pictures of the few items that a report's page shows."""

from dataclasses import replace
from functools import lru_cache

from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.images.page import Page
from paraph.examination import sha256
from paraph.finding.signature import Ink
from paraph.reports.queue.pictures import Drawing, Pictures, draw_pictures
from paraph.runtime.session import Session
from paraph.scanning.extract import signatures_of, stored_signatures
from paraph.store.columns import to_columns, to_rows
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import Entry, Signature
from paraph.store.versions import Settings
from paraph.verdicts import Result, Verdict
from paraph.workspace.mandates import Mandates
from paraph.workspace.results import as_results
from paraph.workspace.writers import references

_LEAST_BATCH, _MOST_BATCH = 16, 64


def draw_cards(session: Session, ranked: list[tuple[Entry, int | None]]) -> list[tuple[Result, Pictures]]:
    entries = [entry for entry, _ in ranked]
    by_claim = sorted(entries, key=lambda entry: entry.claim)
    size = session.share(len(entries), _LEAST_BATCH, _MOST_BATCH, turns=1)
    work = [by_claim[start : start + size] for start in range(0, len(by_claim), size)]
    pictures = {
        item: drawn for some in session.map("draw-pictures", _draw, work) for item, drawn in some.items()
    }
    results = to_rows(Result, as_results(to_columns(Entry, entries)))
    return [
        (replace(result, rank=rank), pictures[result.item])
        for result, (_, rank) in zip(results, ranked, strict=True)
    ]


def _draw(store: Store, entries: list[Entry]) -> dict[str, Pictures]:
    inks = _inks_by_item(store, [row for row in signatures_of(store, entries) if row and row.content])
    by_writer = references(store, {writer_key(entry.signatory) for entry in entries if entry.signatory})
    every = iter(store.inks([reference for used in by_writer.values() for reference in used]))
    theirs = {
        writer: {reference.item: next(every) for reference in used} for writer, used in by_writer.items()
    }
    # Entries come by claim, so only the last few writers' drawings are worth their memory.
    drawings = lru_cache(4)(lambda writer: list(map(Drawing, theirs.get(writer, {}).values())))
    originals = _originals(store, [entry for entry in entries if entry.copy_of])

    # A crop's ink shows all that there is to see, and an unreadable image may crash its decoder.
    crops = {item for item, ink in inks.items() if not ink.from_cheque}
    whole = [e for e in entries if e.verdict != Verdict.UNREADABLE and (e.box or e.item not in crops)]
    images = dict(zip((entry.item for entry in whole), fetch(whole), strict=True))
    pictures = {}
    for entry in entries:
        page, known = _page(entry, images.get(entry.item)), theirs.get(entry.signatory or "", {})
        pictures[entry.item] = draw_pictures(
            inks.get(entry.item),
            drawings(entry.signatory),
            page.pixels if page else None,
            page.from_source(entry.found) if page and entry.found else None,
            (known | originals).get(entry.copy_of) if entry.copy_of else None,
        )
    return pictures


def _page(entry: Entry, data: object) -> Page | None:
    """The archive may be gone, or hold another image by now."""
    return (
        decode(data, entry.page) if isinstance(data, bytes) and sha256(data) == entry.image_sha256 else None
    )


def _originals(store: Store, copies: list[Entry]) -> dict[str, Ink]:
    """The ink of the items that these were copied from."""
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, copies)
    claims = {key for entry in copies for key in mandates.claims_of(entry.signatory or "")}
    rows = stored_signatures(store, claims, [entry.copy_of or "" for entry in copies])
    return _inks_by_item(store, [row for row in rows if row.content])


def _inks_by_item(store: Store, signatures: list[Signature]) -> dict[str, Ink]:
    return dict(zip((signature.item for signature in signatures), store.inks(signatures), strict=True))
