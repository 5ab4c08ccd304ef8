"""The pictures of the few items that a report's page shows."""

from dataclasses import replace

from paraph.archive.decode import decode
from paraph.archive.fetch import fetch
from paraph.judging.results import as_results
from paraph.judging.sighting import sha256
from paraph.judging.writers import references
from paraph.reports.pictures import Pictures, draw_pictures
from paraph.stages.extract import signatures_of
from paraph.stages.session import Session
from paraph.store.columns import to_columns, to_rows
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import Entry
from paraph.verdicts import Result, Verdict

_LEAST_BATCH, _MOST_BATCH = 16, 64


def draw_cards(session: Session, ranked: list[tuple[Entry, int | None]]) -> list[tuple[Result, Pictures]]:
    entries = [entry for entry, _ in ranked]
    by_claim = sorted(entries, key=lambda entry: entry.claim)
    size = session.share(len(entries), _LEAST_BATCH, _MOST_BATCH)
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
    inked = [signature for signature in signatures_of(store, entries) if signature and signature.content]
    inks = dict(zip((signature.item for signature in inked), store.inks(inked), strict=True))
    by_writer = references(store, {writer_key(entry.signatory) for entry in entries if entry.signatory})
    every = iter(store.inks([reference for used in by_writer.values() for reference in used]))
    reference_inks = {writer: [next(every) for _ in used] for writer, used in by_writer.items()}

    # A crop's ink shows all that there is to see, and an unreadable image may crash its decoder.
    whole = [
        entry
        for entry in entries
        if entry.verdict != Verdict.UNREADABLE
        and (entry.item not in inks or inks[entry.item].from_cheque or entry.box)
    ]
    images = dict(zip((entry.item for entry in whole), fetch(whole), strict=True))
    pictures = {}
    for entry in entries:
        data = images.get(entry.item)
        # The archive may be gone, or hold another image by now.
        page = (
            decode(data, entry.page)
            if isinstance(data, bytes) and sha256(data) == entry.image_sha256
            else None
        )
        pictures[entry.item] = draw_pictures(
            inks.get(entry.item),
            reference_inks.get(entry.signatory or "", []),
            page.pixels if page else None,
            page.from_source(entry.found) if page and entry.found else None,
        )
    return pictures
