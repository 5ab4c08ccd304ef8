"""Stamps for the files that a manifest names, from listings of their folders."""

from collections.abc import Iterable, Iterator
from itertools import islice

from paraph.archive.entries import WEB, list_folder, local_stamp
from paraph.archive.items import Item
from paraph.errors import ParaphError
from paraph.overlap import overlapped
from paraph.places import Place

_ITEMS_AT_ONCE = 10_000
#: About 200 MB of listings are kept for later rows.
_FILES_REMEMBERED = 1_000_000


def stamped(items: Iterable[Item]) -> Iterator[Item]:
    """The items with their stamps. A file that no listing shows keeps an empty one."""
    listings: dict[str, dict[str, str]] = {}
    items = iter(items)
    while batch := list(islice(items, _ITEMS_AT_ONCE)):
        folders = {item.source.rpartition("/")[0] for item in batch if "://" in item.source}
        if sum(map(len, listings.values())) > _FILES_REMEMBERED:
            listings = {folder: listings[folder] for folder in folders & listings.keys()}
        new = sorted(folders - listings.keys())
        listings.update(zip(new, overlapped(_stamps_in, new), strict=True))
        for item in batch:
            folder, _, name = item.source.rpartition("/")
            item.stamp = listings[folder].get(name, "") if folder in folders else local_stamp(item.source)
        yield from batch


def _stamps_in(folder: str) -> dict[str, str]:
    if folder.startswith(WEB):
        return {}
    try:
        return {entry.name: entry.stamp for entry in list_folder(Place(folder)) if not entry.is_folder}
    except ParaphError:  # Reading may be allowed where listing is not. If not, each row will say so.
        return {}
