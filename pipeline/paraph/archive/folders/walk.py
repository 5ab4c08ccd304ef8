"""Folder archives, in parts that tasks list side by side. Each sub-folder of the root is a writer."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from paraph.archive.folders.file_info import FileInfo, list_folder
from paraph.archive.folders.files import list_file
from paraph.archive.folders.names import is_hidden, needs_opening, printable, why_no_item, writer_name
from paraph.archive.items import Listed, PassedOver
from paraph.places import Place
from paraph.prefetch import prefetched

#: A small archive is split into about this many parts.
_FEW_PARTS = 16
_LARGEST_PART = 500


@dataclass(frozen=True, slots=True)
class SubFolders:
    root: Place
    names: tuple[str, ...]

    def __iter__(self) -> Iterator[Listed]:
        folders = [self.root / name for name in self.names]
        for folder, entries in _listings(folders):
            yield from _walk(folder, entries, writer_name(folder.name), {_identity(self.root)})


@dataclass(frozen=True, slots=True)
class LooseFiles:
    """The files directly in the root whose names lie from `first` up to, but not including, `stop`."""

    root: Place
    first: str
    stop: str | None

    def __iter__(self) -> Iterator[Listed]:
        for name, is_folder, file_version in list_folder(self.root):
            if not is_folder and self.first <= name and (self.stop is None or name < self.stop):
                yield from list_file((self.root / name).url, file_version)


def split_folder(root: Place) -> list[SubFolders | LooseFiles]:
    entries = list_folder(root)
    folders = [entry.name for entry in entries if entry.is_folder]
    files = [entry.name for entry in entries if not entry.is_folder]
    parts: list[SubFolders | LooseFiles] = [SubFolders(root, names) for names in in_parts(folders)]
    if files:
        # A cash letter takes long to list and an image no time, so only the former start a new part.
        slow = list(filter(needs_opening, files))
        starts = slow[:: math.ceil(len(slow) / _FEW_PARTS) or 1][1:]
        parts += [LooseFiles(root, first or "", stop) for first, stop in pairwise([None, *starts, None])]
    return parts


def files_below(folder: Place, above: frozenset[str] = frozenset()) -> Iterator[tuple[str, str]]:
    """The URL and version of each file that may hold items."""
    identity = _identity(folder)
    for name, is_folder, file_version in [] if identity in above else list_folder(folder):
        if is_folder and not is_hidden(name):
            yield from files_below(folder / name, above | {identity})
        elif not why_no_item(name):
            yield (folder / name).url, file_version


def in_parts(names: Sequence[str]) -> list[tuple[str, ...]]:
    size = min(math.ceil(len(names) / _FEW_PARTS) or 1, _LARGEST_PART)
    return [tuple(names[start : start + size]) for start in range(0, len(names), size)]


def _listings(folders: list[Place]) -> Iterator[tuple[Place, list[FileInfo] | None]]:
    """Each folder with its entries, or with None if it is hidden."""

    def listing(folder: Place) -> tuple[Place, list[FileInfo] | None]:
        return folder, None if is_hidden(folder.name) else list_folder(folder)

    return prefetched(listing, folders) if folders and not folders[0].is_local else map(listing, folders)


def _walk(folder: Place, entries: list[FileInfo] | None, writer: str, above: set[str]) -> Iterator[Listed]:
    identity = _identity(folder)
    if entries is None:
        yield PassedOver(printable(folder.url), "a hidden or system folder")
    elif identity in above:
        yield PassedOver(printable(folder.url), "a link to a folder above it")
    else:
        for name, is_folder, file_version in entries:
            if not is_folder:
                yield from list_file(f"{folder.url}/{name}", file_version, writer)
        for child, inside in _listings([folder / entry.name for entry in entries if entry.is_folder]):
            yield from _walk(child, inside, writer, above | {identity})


def _identity(folder: Place) -> str:
    return os.path.realpath(folder.url) if folder.is_local else folder.url
