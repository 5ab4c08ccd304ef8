"""The versions of the files that a manifest names, from listings of their folders."""

from collections.abc import Iterable, Iterator
from itertools import islice

from paraph.archive.folders.file_info import WEB, list_folder, local_version
from paraph.archive.items import Item
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.prefetch import prefetched

_ITEMS_AT_ONCE = 10_000
#: About 200 MB of listings are kept for later rows.
_FILES_REMEMBERED = 1_000_000


def with_file_versions(items: Iterable[Item]) -> Iterator[Item]:
    """The items with their files' versions. A file that no listing shows keeps an empty one."""
    listings: dict[str, dict[str, str]] = {}
    items = iter(items)
    while batch := list(islice(items, _ITEMS_AT_ONCE)):
        folders = {item.source.rpartition("/")[0] for item in batch if "://" in item.source}
        if sum(map(len, listings.values())) > _FILES_REMEMBERED:
            listings = {folder: listings[folder] for folder in folders & listings.keys()}
        new = sorted(folders - listings.keys())
        listings.update(zip(new, prefetched(_versions_in, new), strict=True))
        for item in batch:
            folder, _, name = item.source.rpartition("/")
            version = listings[folder].get(name, "") if folder in folders else local_version(item.source)
            yield item._replace(file_version=version)


def _versions_in(folder: str) -> dict[str, str]:
    if folder.startswith(WEB):
        return {}
    try:
        return {entry.name: entry.file_version for entry in list_folder(Place(folder)) if not entry.is_folder}
    except ParaphError:  # Reading may be allowed where listing is not. If not, each row will say so.
        return {}
