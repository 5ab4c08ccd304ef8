"""The digests by which a workspace knows an item again. They are stored, so their recipes never change."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.archive.items import FIRST_FIELDS, Item, later_fields
from paraph.finding.signature import FINDER_VERSION
from paraph.options import Search
from paraph.store.columns import to_columns, with_columns
from paraph.store.keys import digest, item_key
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, ItemRow, Tombstone, VerdictRow
from paraph.verdicts import Verdict
from paraph.workspace.mandates import claim_key


def fingerprints(items: Sequence[Item], search: Search) -> list[str]:
    """Of all that the listing said of each item, and of where its signatures are sought."""
    where = digest(search.layout, *map(float, search.region or ()))
    return [digest(where, *item[:FIRST_FIELDS], *later_fields(item)) for item in items]


def claim_digest(item: Item) -> str:
    """Of what makes an item another cheque, where its file's time or place does not."""
    return digest(
        item.page, item.box, item.writer, item.account, item.routing, item.serial, item.amount, item.date
    )


def item_rows(items: Sequence[Item], search: Search, rule: AccountRule) -> pa.Table:
    """The columns of an `ItemRow` for each."""
    claims: dict[tuple[str | None, str | None], int] = {}
    for item in items:
        if (item.writer, item.account) not in claims:
            claims[item.writer, item.account] = claim_key(item, rule)
    return with_columns(
        ItemRow,
        to_columns(Item, items),
        layout=search.layout,
        region=search.region,
        key=[item_key(item.item) for item in items],
        claim=[claims[item.writer, item.account] for item in items],
        fingerprint=fingerprints(items, search),
    )


def tombstones(rows: Sequence[ItemRow], images: Sequence[str | None], runs: Sequence[str]) -> pa.Table:
    """Just enough to know these items again, as rows of the verdicts' table. `images` are their SHA-256."""
    stones = [
        Tombstone(
            key=item_key(row.item_id),
            revision=row.revision,
            item=row.item_id,
            fingerprint=row.fingerprint,
            image_sha256=image,
            digest=claim_digest(row.item),
            listed=row.listed,
            run=run,
        )
        for row, image, run in zip(rows, images, runs, strict=True)
    ]
    return with_columns(VerdictRow, to_columns(Tombstone, stones), source="", erased=True)


def current_for(items: pa.ChunkedArray, verdicts: pa.Table) -> pa.Table:
    """The current one of the `verdicts` on each item, in their order; all null for an item that has none."""
    verdicts = latest(VERDICTS, verdicts)
    return verdicts.take(pc.index_in(items, value_set=verdicts["item"].combine_chunks()))


def found_by_older_finder(verdicts: pa.Table) -> pa.ChunkedArray:
    """Which of these verdicts rest on what an older finder saw. No finder saw an unreadable image."""
    was_seen = pc.and_not(pc.not_equal(verdicts["verdict"], Verdict.UNREADABLE.value), verdicts["erased"])
    return pc.and_(was_seen, pc.less(verdicts["finder_version"], FINDER_VERSION))


def images_of(store: Store, rows: Sequence[VerdictRow]) -> list[str]:
    """The digest of the pixels behind each verdict, or "". Format 1 kept it only with the signatures."""
    stored = {}
    if older := [row for row in rows if row.image is None]:
        from paraph.workspace.signatures import stored_signatures  # it loads the finder, which is slow

        stored = {name: own[0].image for name, own in stored_signatures(store, older).items()}
    return [row.image or stored.get((row.item_id, row.fingerprint), "") for row in rows]
