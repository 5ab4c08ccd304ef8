"""Whole documents, read from their archives again to be shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.items import Item
from paraph.examination import sha256
from paraph.reports.queue.pictures import Cheque, show_cheque
from paraph.store.store import Store
from paraph.types import Box


class Located(NamedTuple):
    item: Item
    image_sha256: str | None
    #: Its signatures, in the upright source image's pixels.
    boxes: Sequence[Box]


def cheques(store: Store, wanted: Sequence[Located | None]) -> Iterator[Cheque | None]:
    """None too where the archive is gone, or holds another image by now."""
    images = fetch([one.item for one in wanted if one and one.image_sha256], store.scratch)
    for one in wanted:
        data = next(images) if one and one.image_sha256 else None
        if one and isinstance(data, bytes) and sha256(data) == one.image_sha256:
            page = decode(data, one.item.page)
            yield show_cheque(page.pixels, list(map(page.from_source, one.boxes)))
        else:
            yield None
