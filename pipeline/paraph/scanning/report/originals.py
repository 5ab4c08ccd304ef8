"""The documents that copies and duplicates repeat."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from paraph.archive.items import Item
from paraph.features.copies.compare import compare
from paraph.finding.signature import Ink
from paraph.reports.queue.page import Original
from paraph.reports.queue.pictures import Drawing
from paraph.scanning.report.cheques import Located, cheques
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import SPECIMEN, VERDICTS, InkRow, Reference, SignatureRow, VerdictRow
from paraph.workspace.mandates import Mandates
from paraph.workspace.signatures import stored_signatures


class _Document(NamedTuple):
    item: Item
    image_sha256: str | None
    signatures: Sequence[InkRow]
    #: It has more to show than its signature.
    is_whole: bool


def originals(
    store: Store,
    mandates: Mandates,
    rows: Sequence[VerdictRow],
    inks: Sequence[Ink | None],
    references: Mapping[str, list[Reference]],
) -> list[Original | None]:
    """For each row, given the ink of its deciding signature and its signatory's references."""
    items = _stored_items(store, {row.judgement.copy_of for row in rows if row.judgement.copy_of})
    documents = [_document(row, mandates, items, references) for row in rows]
    twins = [
        _twin(store, ink, one) if one else (None, None) for one, ink in zip(documents, inks, strict=True)
    ]
    located = [
        Located(one.item, one.image_sha256, [row.found] if row and row.found else [])
        if one and one.is_whole
        else None
        for one, (row, _) in zip(documents, twins, strict=True)
    ]
    return [
        Original(
            Drawing(ink).picture if ink else None, cheque, one.item.serial, one.item.date, one.item.amount
        )
        if one
        else None
        for one, (_, ink), cheque in zip(documents, twins, cheques(store, located), strict=True)
    ]


def _stored_items(store: Store, names: set[str]) -> dict[str, tuple[int, _Document]]:
    """Each with its claim, and all that was ever found on it: a copy may be of an earlier image."""
    rows = [row for row in store.current(VERDICTS, set(map(item_key, names))) if not row.erased]
    found: dict[str, list[SignatureRow]] = defaultdict(list)
    for (item, _), signatures in stored_signatures(store, rows).items():
        found[item] += [one for one in signatures if one.content]
    return {
        row.item_id: (row.claim, _Document(row.item, row.image_sha256, own, any(s.from_cheque for s in own)))
        for row in rows
        for own in [found[row.item_id]]
    }


def _document(
    row: VerdictRow,
    mandates: Mandates,
    items: Mapping[str, tuple[int, _Document]],
    references: Mapping[str, list[Reference]],
) -> _Document | None:
    """A reference's identifier is from another list, and may be that of another account's item too."""
    name, writer = row.judgement.copy_of, row.judgement.deciding.signatory or ""
    claim, stored = items.get(name or "", (None, None))
    reference = next((one for one in references.get(writer, ()) if one.item == name), None)
    if reference is None or (name != row.item_id and claim in mandates.claims_around(row.item)):
        return stored
    item = Item(
        reference.item,
        reference.source,
        offset=reference.offset,
        length=reference.length,
        page=reference.page,
        packing=reference.packing,
        serial=reference.fields.serial,
        amount=reference.fields.amount,
        date=reference.day,
    )
    return _Document(item, reference.image_sha256, [reference], reference.origin != SPECIMEN)


def _twin(store: Store, ink: Ink | None, document: _Document) -> tuple[InkRow | None, Ink | None]:
    """The document's signature that is most like `ink`."""
    pairs = list(zip(document.signatures, store.inks(document.signatures), strict=True))
    if ink and len(pairs) > 1:
        pairs.sort(key=lambda pair: -compare(ink, pair[1]).agreement)
    return pairs[0] if pairs else (None, None)
