"""Daily lists often number their items alike. A cheque under a used identifier must not replace another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.archive.fetch import fetch
from paraph.archive.fields import Fields
from paraph.archive.items import Item
from paraph.examination import sha256
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.listing import write_listed
from paraph.store.columns import to_rows
from paraph.store.keys import digest
from paraph.store.scratch import CLASHES, LISTED, Clash
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import ItemRow, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.items import claim_digest


def find_clashes(store: Store, changed: Iterable[tuple[ItemRow, VerdictRow]]) -> Iterator[Clash]:
    """Of listed items, each with the verdict that is stored under its identifier: those that are not it."""
    rule = Settings.of(store.snapshot).accounts
    doubtful = [(row, stored) for row, stored in changed if not is_same_item(row, stored, rule)]
    doubtful.sort(key=lambda pair: (pair[0].item.source, pair[0].item.offset or 0))
    for (row, stored), data in zip(
        doubtful, fetch([row.item for row, _ in doubtful], store.scratch), strict=True
    ):
        image = sha256(data) if isinstance(data, bytes) else None
        if not is_same_item(row, stored, rule, image):
            # Made from the file, so that it stays when the row is listed again or corrected.
            suffix = digest(row.item.source, row.item.page, image or claim_digest(row.item))[:12]
            yield Clash(key=row.key, fingerprint=row.fingerprint, renamed=f"{row.item_id}#cheque={suffix}")


def is_same_item(row: ItemRow, stored: VerdictRow, rule: AccountRule, image: str | None = None) -> bool:
    """Whether `row` corrects, moves or rescans the `stored` item. `image` is its SHA-256, if known."""
    new, old = row.item, stored.item
    is_same_image = image is not None and image == stored.image_sha256
    if stored.erased:
        return is_same_image or claim_digest(new) == stored.digest
    ours, theirs = Fields.of(new, rule), Fields.of(old, rule)
    is_same_image = is_same_image and (new.page or 1) == (old.page or 1)
    is_same_place = _place(new) == _place(old)
    is_untouched = bool(new.file_version) and new.file_version == old.file_version
    if is_same_place and (is_untouched or is_same_image or stored.retry):
        return True
    if ours.contradict(theirs, "serial", "amount", "date"):
        return False
    if is_same_image or row.claim != stored.claim:
        return is_same_image
    # A cheque that passed needs no better image, so another archive's is a second presentation.
    is_rescan = ours.are_of_same_cheque(theirs) and stored.judgement.verdict != Verdict.MATCH
    return is_rescan or is_same_place or row.archive == stored.archive


def rename(session: Session, listed: list[Segment], clashes: list[Segment]) -> list[Segment]:
    """The `LISTED` rows, with their own identifiers for those that clash."""
    return session.segments("rename-items", _rename, align(session, LISTED.full, listed, clashes))


def _rename(store: Store, part: Part) -> list[Segment]:
    listed = store.read(LISTED, part.span, among=part.inputs[0])
    clashes = to_rows(Clash, store.read(CLASHES, part.span, among=part.inputs[1]))
    names = {clash.fingerprint: clash.renamed for clash in clashes}
    is_clash = pc.is_in(listed["fingerprint"], pa.array(list(names), pa.string()))
    renamed = [
        replace(row, item=row.item._replace(item=names[row.fingerprint]))
        for row in to_rows(ItemRow, listed.filter(is_clash))
    ]
    return store.write(LISTED, listed.filter(pc.invert(is_clash))) + write_listed(store, renamed)


def _place(item: Item) -> tuple[str, str, int | None, int]:
    return item.source, item.packing, item.offset, item.page or 1
