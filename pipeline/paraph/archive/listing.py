"""What items an archive holds: the driver finds its parts, and tasks list them side by side."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import xxhash

from paraph.archive.folders.file_info import FileInfo, cause_of, file_info, listed_size, local_version
from paraph.archive.folders.files import holds_many, list_file, read_head
from paraph.archive.folders.names import (
    CASH_LETTER_SUFFIXES,
    TABLE_SUFFIXES,
    WORKBOOK_SUFFIXES,
    content_suffix,
)
from paraph.archive.folders.walk import LooseFiles, SubFolders, files_below, in_parts, split_folder
from paraph.archive.images.formats import IMAGE_SUFFIXES, is_image
from paraph.archive.items import Listed
from paraph.archive.manifests.manifest import Manifest
from paraph.archive.manifests.spelling import Spelling
from paraph.archive.packed.layers import chunks
from paraph.archive.packed.members import compression_of
from paraph.archive.packed.paths import is_inside_packed, split_path
from paraph.archive.streams import open_stream
from paraph.errors import ParaphError, Unreadable
from paraph.places import Place
from paraph.retries import retried

__all__ = ["Source", "Spelling", "find_sources", "list_items", "share_out", "state_of"]

_TASKS_A_THREAD = 4


@dataclass(frozen=True, slots=True)
class NamedFiles:
    """Cash letters, packed files or images that the user named, or that a pattern matched."""

    urls: tuple[str, ...]

    def __iter__(self) -> Iterator[Listed]:
        for url in self.urls:
            entry = _look_up(Place(url))
            yield from list_file(url, entry.file_version if entry else "")


#: A small, picklable part of an archive.
Source = SubFolders | LooseFiles | NamedFiles | Manifest


def find_sources(place: Place, spelling: Spelling) -> list[Source]:
    """The parts of a folder, a manifest, a cash letter or a pattern of cash letters."""
    entry, kind = _look_up(place), content_suffix(place.name)
    if entry is None and not is_inside_packed(place):
        return _matches(place)
    if entry and entry.is_folder:
        if kind in TABLE_SUFFIXES:
            raise ParaphError(f"{place} is a folder. A manifest is one file: name it, or join the parts.")
        return list(split_folder(place))
    if entry and not _is_manifest(place, entry.file_version):
        return [NamedFiles((place.url,))]
    manifest = Manifest(place, spelling, listed_size(entry.file_version if entry else "") or 0)
    manifest.open()  # A wrong header is reported before any work starts.
    return [manifest]


def share_out(sources: Sequence[Source], threads: int) -> list[Sequence[Source]]:
    """The work of each listing task."""
    if len(sources) == 1 and isinstance(sources[0], Manifest):
        return [[part] for part in sources[0].split(threads)]
    tasks = min(len(sources), _TASKS_A_THREAD * threads)
    return [sources[start::tasks] for start in range(tasks)]


def list_items(source: Source) -> Iterator[Listed]:
    """Stream a part's items, with what was passed over and any warnings. Raises `ParaphError`."""
    return iter(source)


def state_of(place: Place) -> str:
    """A digest of the names and versions of an archive's files, none of which is opened. Empty for none."""
    outer, _ = split_path(place.url) or (place.url, "")
    entry = _look_up(Place(outer) if is_inside_packed(place) else place)
    if entry and entry.is_folder:
        files = files_below(place)
    elif entry:
        files = iter([(place.url, entry.file_version)])
    else:
        found = retried(place.fs.glob)(place.path, detail=True) if glob.has_magic(place.url) else {}
        files = ((path, file_info(found[path]).file_version) for path in sorted(found))
    state, count = xxhash.xxh3_128(), 0
    for file in files:
        state.update(ascii(file).encode())
        count += 1
    return state.hexdigest() if count else ""


def _is_manifest(place: Place, file_version: str) -> bool:
    kind = content_suffix(place.name)
    if kind in TABLE_SUFFIXES | WORKBOOK_SUFFIXES | IMAGE_SUFFIXES | CASH_LETTER_SUFFIXES:
        return kind in TABLE_SUFFIXES | WORKBOOK_SUFFIXES
    head = read_head(place, file_version)
    if layer := compression_of(head, 0):
        with suppress(Unreadable), open_stream(place) as file:
            head = next(chunks(file, layer), b"")
    return not (is_image(head) or holds_many(head))


def _look_up(place: Place) -> FileInfo | None:
    try:
        if place.is_local:
            exists = place.fs.exists(place.url)
            return (
                FileInfo(place.name, place.fs.isdir(place.url), local_version(place.url)) if exists else None
            )
        return file_info(retried(place.fs.info)(place.path))
    except FileNotFoundError:
        return None
    except ParaphError:
        raise
    except Exception as error:  # Each cloud's client has errors of its own.
        raise ParaphError(f"Cannot reach {place}: {cause_of(error)}.") from error


def _matches(pattern: Place) -> list[Source]:
    if not glob.has_magic(pattern.url):
        raise ParaphError(f"{pattern} does not exist.")
    found = retried(pattern.fs.glob)(pattern.path, detail=True)
    files = sorted(pattern.at(path).url for path, info in found.items() if info["type"] != "directory")
    if len(files) < len(found) and not pattern.url.endswith("**"):
        raise ParaphError(f"{pattern} matches folders. Make it match files only, or name one folder.")
    if not files:
        raise ParaphError(f"No file matches {pattern}.")
    if all(content_suffix(url) in TABLE_SUFFIXES for url in files):
        raise ParaphError(f"{pattern} matches only tables. Name one manifest at a time.")
    return [NamedFiles(urls) for urls in in_parts(files)]
