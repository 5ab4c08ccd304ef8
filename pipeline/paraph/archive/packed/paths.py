"""Paths that lead into a packed file, as `march.zip/scans/417.tif` does."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

from paraph.archive.packed.layers import Allowance, Layer, as_packing, layers_in, size_of, unpacked
from paraph.archive.packed.members import compression_of, head_of, members
from paraph.archive.streams import open_stream
from paraph.errors import Unreadable
from paraph.places import Place

_INTO_PACKED = re.compile(r"(.*?\.(?:zip|tar|tgz|tar\.(?:gz|bz2|xz)))/(.+)", re.IGNORECASE | re.DOTALL)


class Inside(NamedTuple):
    """These fields of the `Item` that a member would be."""

    packing: str
    problem: str | None


#: By path within the packed file.
Contents = dict[str, Inside]


def split_path(url: str) -> tuple[str, str] | None:
    """The packed file and the path within it, by their names alone. The former may prove a folder."""
    found = _INTO_PACKED.fullmatch(url)
    return (found[1], found[2]) if found else None


def contents(place: Place) -> Contents:
    with open_stream(place) as file, _decompressed(file) as (content, around):
        allowance, found = Allowance(0), {}
        for name, layer, problem in members(content):
            allowance.spend(files=1)
            if name in found:
                problem = "The packed file holds two files of this name. Rename one."
            found[name] = Inside(as_packing([*around, layer]), problem)
        return found


def is_inside_packed(place: Place) -> bool:
    outer, _ = split_path(place.url) or (None, None)
    return outer is not None and bool(place.fs.isfile(Place(outer).path))


@contextmanager
def open_content(place: Place) -> Iterator[IO[bytes]]:
    """A seekable file with the plain content of one that may be compressed, or lie in a packed one."""
    with ExitStack() as stack:
        if (path := split_path(place.url)) and is_inside_packed(place):
            if not (member := contents(Place(path[0])).get(path[1])):
                raise FileNotFoundError(place.url)
            if member.problem:
                raise Unreadable(member.problem)
            file = stack.enter_context(open_stream(Place(path[0])))
            allowance = Allowance(size_of(file))
            for layer in layers_in(member.packing):
                file = stack.enter_context(unpacked(file, layer, allowance))
        else:
            file = stack.enter_context(open_stream(place))
        yield stack.enter_context(_decompressed(file))[0]


@contextmanager
def _decompressed(file: IO[bytes]) -> Iterator[tuple[IO[bytes], tuple[Layer, ...]]]:
    size = size_of(file)
    if layer := compression_of(head_of(file), size):
        with unpacked(file, layer, Allowance(size)) as content:
            yield content, (layer,)
    else:
        file.seek(0)
        yield file, ()
