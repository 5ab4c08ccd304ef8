"""The documents that copies and duplicates repeat."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from paraph.archive.items import Item
from paraph.features.copies.compare import compare
from paraph.finding.signature import Ink
from paraph.reports.queue.page import Original
from paraph.reports.queue.pictures import Drawing
from paraph.scanning.report.cheques import Located, cheques
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, InkRow, Reference, SignatureRow, VerdictRow
from paraph.workspace.mandates import Mandates
from paraph.workspace.signatures import stored_signatures


class _Document(NamedTuple):
    item: Item
    image_sha256: str | None
    signatures: Sequence[InkRow]
    #: Of a scanned item.
    claim: int | None = None


def originals(
    store: Store,
    mandates: Mandates,
    rows: Sequence[VerdictRow],
    inks: Sequence[Ink | None],
    references: Mapping[str, list[Reference]],
) -> list[Original | None]:
    """For each row, given the ink of its deciding signature and its signatory's references."""
    items = _stored_items(store, {row.judgement.copy_of for row in rows if row.judgement.copy_of})
    documents = (_document(row, mandates, items, references) for row in rows)
    shown = [
        _original(store, one, ink) if one else (None, None) for one, ink in zip(documents, inks, strict=True)
    ]
    pages = cheques(store, [located for _, located in shown])
    return [one and replace(one, cheque=cheque) for (one, _), cheque in zip(shown, pages, strict=True)]


def _stored_items(store: Store, names: set[str]) -> dict[str, _Document]:
    """Each with all that was ever found on it, as a copy may be of an earlier image."""
    rows = [row for row in store.current(VERDICTS, set(map(item_key, names))) if not row.erased]
    found: dict[str, list[SignatureRow]] = defaultdict(list)
    for (item, _), signatures in stored_signatures(store, rows).items():
        found[item] += [one for one in signatures if one.content]
    return {row.item_id: _Document(row.item, row.image_sha256, found[row.item_id], row.claim) for row in rows}


def _document(
    row: VerdictRow,
    mandates: Mandates,
    items: Mapping[str, _Document],
    references: Mapping[str, list[Reference]],
) -> _Document | None:
    """A reference's identifier is from another list, and may be that of another account's item too."""
    name, writer = row.judgement.copy_of, row.judgement.deciding.signatory or ""
    stored = items.get(name or "")
    reference = next((one for one in references.get(writer, ()) if one.item == name), None)
    is_kin = stored and name != row.item_id and stored.claim in mandates.claims_around(row.item)
    if reference is None or is_kin:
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
    return _Document(item, reference.image_sha256, [reference])


def _original(store: Store, document: _Document, ink: Ink | None) -> tuple[Original, Located | None]:
    """With its signature that is most like `ink`, and where its cheque is to be read."""
    item = document.item
    original = Original(serial=item.serial, date=item.date, amount=item.amount)
    pairs = list(zip(document.signatures, store.inks(document.signatures), strict=True))
    if not pairs:
        return original, None
    if ink and len(pairs) > 1:
        pairs.sort(key=lambda pair: -compare(ink, pair[1]).agreement)
    row, twin = pairs[0]
    located = Located(item, document.image_sha256, [row.found] if row.found else [])
    return replace(original, signature=Drawing(twin).picture), located if twin.from_cheque else None
