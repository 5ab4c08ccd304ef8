"""Gathering what a page shows of each of its items."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from paraph.checks.case import ScoredSignature
from paraph.finding.signature import Ink
from paraph.reports.queue.page import Card
from paraph.reports.queue.pictures import SHOWN_REFERENCES, Comparison, Drawing, comparison
from paraph.scanning.report.cheques import Located, cheques
from paraph.scanning.report.originals import originals
from paraph.store.columns import to_columns, to_rows
from paraph.store.keys import writer_key
from paraph.store.scratch import Queued
from paraph.store.store import Store
from paraph.store.tables import Reference
from paraph.store.versions import Settings
from paraph.verdicts import Result, Verdict
from paraph.workspace.mandates import Mandates
from paraph.workspace.results import as_results
from paraph.workspace.signatures import signature_at, signatures_of
from paraph.workspace.writers import references

#: Where several signatures or signatories share the room, each signatory has this many references in it,
#: or only one if they are more than this many.
_IN_A_ROW, _MOST_ROWS = 2, 3
#: Rows come by claim, so only the last few writers' drawings are worth their memory.
_WRITERS_KEPT = 8

_Signatures = list[tuple[ScoredSignature, Ink | None]]


def cards_of(store: Store, rows: Sequence[Queued]) -> Iterator[Card]:
    mandates = Mandates(store, Settings.of(store.snapshot).accounts, (row.item for row in rows))
    signatures = _signatures(store, rows)
    signatories = [_signatories(row, mandates) for row in rows]
    used = references(store, {writer_key(writer) for own in signatories for writer in own})
    drawings = _drawings(store, used)
    deciding_inks = [own[0][1] for own in signatures]
    pages = cheques(store, list(map(_located, rows, deciding_inks)))
    repeated = originals(store, mandates, rows, deciding_inks, used)
    results = to_rows(Result, as_results(to_columns(Queued, rows)))
    for row, result, own, writers, cheque, original in zip(
        rows, results, signatures, signatories, pages, repeated, strict=True
    ):
        has_twin = bool(original and original.signature)
        comparisons = _comparisons(own, writers, drawings, has_twin)
        yield Card(result, comparisons, cheque, original, writers if row.judgement.leaves_signer_open else ())


def _signatures(store: Store, rows: Sequence[Queued]) -> list[_Signatures]:
    """Each item's, the deciding one first. That one is there even if nothing was found."""
    pairs = [
        [(one, signature_at(one.found, stored)) for one in (row.judgement.deciding, *row.judgement.others)]
        for row, stored in zip(rows, signatures_of(store, rows), strict=True)
    ]
    inks = iter(store.inks([stored for own in pairs for _, stored in own if stored]))
    return [[(one, next(inks) if stored else None) for one, stored in own] for own in pairs]


def _signatories(row: Queued, mandates: Mandates) -> list[str]:
    """Those whose references are shown. Any of a joint account's may have made a signature that fits none."""
    judgement = row.judgement
    nearest = {one.signatory for one in (judgement.deciding, *judgement.others) if one.signatory}
    return sorted(nearest.union(mandates.claim(row.item).signatories if judgement.leaves_signer_open else ()))


def _drawings(store: Store, used: dict[str, list[Reference]]) -> Callable[[str], list[Drawing]]:
    inks, every = defaultdict(list), [reference for own in used.values() for reference in own]
    for reference, ink in zip(every, store.inks(every), strict=True):
        inks[reference.writer].append(ink)
    return lru_cache(_WRITERS_KEPT)(lambda writer: list(map(Drawing, inks[writer])))


def _comparisons(
    signatures: _Signatures, writers: list[str], drawings: Callable[[str], list[Drawing]], has_twin: bool
) -> list[Comparison]:
    """Each signature beside its own signatory. The deciding one also has those whom none is nearest to."""
    shown = [signatures[0], *(pair for pair in signatures[1:] if pair[1])]
    spare = [writer for writer in writers if all(one.signatory != writer for one, _ in shown)]
    most = SHOWN_REFERENCES if len(shown) + len(spare) == 1 else 1 if len(writers) > _MOST_ROWS else _IN_A_ROW
    comparisons = []
    for index, (one, ink) in enumerate(shown):
        beside = {writer: drawings(writer) for writer in [one.signatory, *spare * (not index)] if writer}
        if ink or any(beside.values()):
            comparisons.append(comparison(ink, one.score, beside, max(1, most - (has_twin and not index))))
    return comparisons


def _located(row: Queued, ink: Ink | None) -> Located | None:
    """A crop's ink shows all that there is to see, and an unreadable image may crash its decoder."""
    judgement = row.judgement
    is_crop = ink and not (ink.from_cheque or row.item.box or judgement.others)
    if is_crop or judgement.verdict == Verdict.UNREADABLE:
        return None
    boxes = [one.found for one in (judgement.deciding, *judgement.others) if one.found]
    return Located(row.item, row.image_sha256, boxes)
