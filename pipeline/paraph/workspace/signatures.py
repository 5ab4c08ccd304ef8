"""The signatures of scanned items, as rows of the store."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.archive.fields import Fields
from paraph.archive.items import Item
from paraph.examination import Examination, FoundSignature
from paraph.finding.signature import FINDER_VERSION
from paraph.store.columns import to_rows
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.tables import SIGNATURES, InkRow, ItemRow, SignatureRow
from paraph.types import Box

Located = TypeVar("Located", FoundSignature, SignatureRow)


def ink_columns(signature: FoundSignature | InkRow) -> dict[str, Any]:
    """What every `InkRow` says of the signature itself."""
    return {
        "content": signature.content,
        "sketch": signature.sketch,
        "found": signature.found,
        "confidence": signature.confidence,
        "finder_version": signature.finder_version,
    }


def listed_columns(item: Item, rule: AccountRule) -> dict[str, Any]:
    """What every `InkRow` keeps of the listing."""
    fields = Fields.of(item, rule)
    return {"source": item.source, "offset": item.offset, "fields": fields, "returned": item.returned}


def signature_rows(
    row: ItemRow, seen: Examination, scan: str, rule: AccountRule, revision: int = 0
) -> list[SignatureRow]:
    """One for each signature that was `seen` on an item, or one without ink. `scan` is when it was first."""
    page = partial(
        SignatureRow,
        key=row.claim,
        revision=revision,
        item=row.item_id,
        fingerprint=row.fingerprint,
        scan=scan,
        day=row.item.date or datetime.datetime.fromisoformat(scan).date(),
        listed=row.listed,
        image=seen.image,
        image_sha256=seen.image_sha256,
        problem=seen.problem,
        detail=seen.detail,
        retry=seen.retry,
        **listed_columns(row.item, rule),
    )
    return [
        page(
            index=index,
            count=len(seen.both_readings),
            from_cheque=one.ink.from_cheque,
            in_pair=index >= len(seen.signatures),
            **ink_columns(one),
        )
        for index, one in enumerate(seen.both_readings)
    ] or [page(finder_version=FINDER_VERSION)]


def ever_found(store: Store, claims: set[int], items: Collection[str]) -> pa.Table:
    """All that was found on these items: also when they had other content, or by an older finder."""
    rows = store.read(SIGNATURES, claims)
    return rows.filter(pc.is_in(rows["item"], pa.array(list(items), pa.string())))


def stored_signatures(store: Store, rows: Sequence[ItemRow]) -> dict[tuple[str, str], list[SignatureRow]]:
    """What was last found on these items, by identifier and fingerprint: with their earlier content too."""
    found = ever_found(store, {row.claim for row in rows}, [row.item_id for row in rows])
    stored: dict[tuple[str, str], list[SignatureRow]] = defaultdict(list)
    for signature in to_rows(SignatureRow, latest(SIGNATURES, found)):
        own = stored[signature.item, signature.fingerprint]
        # An earlier search may have found more than the last.
        if not own or signature.index < own[0].count:
            own.append(signature)
    return dict(stored)


def signatures_of(store: Store, rows: Sequence[ItemRow]) -> list[list[SignatureRow]]:
    """Each item's rows, or none if they were lost."""
    stored = stored_signatures(store, rows)
    return [stored.get((row.item_id, row.fingerprint), []) for row in rows]


def signature_at(box: Box | None, signatures: Sequence[Located]) -> Located | None:
    """The signature that was found at `box`, although another finder may since have drawn its box anew."""
    if box is None:
        return None
    overlaps = [(one.found.iou(box), one) for one in signatures if one.found]
    overlap, nearest = max(overlaps, key=lambda pair: pair[0], default=(0, None))
    return nearest if overlap or len(overlaps) == 1 else None
