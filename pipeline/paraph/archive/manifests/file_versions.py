"""The versions of the files that a manifest names, from listings of their folders."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

from paraph.archive.folders.file_info import WEB, list_folder, local_version
from paraph.archive.items import Item
from paraph.archive.packed.paths import Contents, contents, split_path
from paraph.errors import ParaphError, Unreadable
from paraph.places import Place
from paraph.prefetch import prefetched

_ITEMS_AT_ONCE = 10_000
#: About 200 MB of listings are kept for later rows.
_FILES_REMEMBERED = 1_000_000

Seen = TypeVar("Seen")


def with_file_versions(items: Iterable[Item]) -> Iterator[Item]:
    """The items with their files' versions. A file that no listing shows keeps an empty one.

    An item whose path leads into a packed file gets that file for its source.
    """
    packed: dict[str, Contents | Unreadable] = {}
    listings: dict[str, dict[str, str]] = {}
    items = iter(items)
    while batch := list(islice(items, _ITEMS_AT_ONCE)):
        paths = [None if item.packing or item.problem else split_path(item.source) for item in batch]
        _look_into({path[0] for path in paths if path}, packed, partial(map, _contents))
        batch = [
            _in_packed(item, path, packed[path[0]]) if path else item
            for item, path in zip(batch, paths, strict=True)
        ]
        folders = {item.source.rpartition("/")[0] for item in batch if "://" in item.source}
        _look_into(folders, listings, partial(prefetched, _versions_in))
        for item in batch:
            folder, _, name = item.source.rpartition("/")
            version = listings[folder].get(name, "") if folder in folders else local_version(item.source)
            yield item._replace(file_version=version)


def _look_into(urls: set[str], known: dict[str, Seen], look: Callable[[list[str]], Iterable[Seen]]) -> None:
    if sum(len(files) for files in known.values() if isinstance(files, dict)) > _FILES_REMEMBERED:
        for url in known.keys() - urls:
            del known[url]
    new = sorted(urls - known.keys())
    known.update(zip(new, look(new), strict=True))


def _in_packed(item: Item, path: tuple[str, str], found: Contents | Unreadable) -> Item:
    if isinstance(found, Unreadable):
        return item._replace(problem=str(found))
    if (member := found.get(path[1])) is None:
        return item
    return item._replace(source=path[0], packing=member.packing, problem=member.problem)


def _contents(url: str) -> Contents | Unreadable:
    try:
        return contents(Place(url))
    except Unreadable as damage:
        return damage
    except Exception:  # It is a folder, or else fetching each item will name the cause.
        return {}


def _versions_in(folder: str) -> dict[str, str]:
    if folder.startswith(WEB):
        return {}
    try:
        return {entry.name: entry.file_version for entry in list_folder(Place(folder)) if not entry.is_folder}
    except ParaphError:  # Reading may be allowed where listing is not. If not, each row will say so.
        return {}
