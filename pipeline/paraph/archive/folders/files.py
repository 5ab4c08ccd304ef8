"""What one file holds: an image, the items of a cash letter or a packed file, or nothing to check."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import IO

from paraph.archive.cashletters.cash_letter import CashLetter
from paraph.archive.cashletters.records import Framing, RecordReader
from paraph.archive.folders.file_info import cause_of
from paraph.archive.folders.names import (
    CASH_LETTER_SUFFIXES,
    content_suffix,
    printable,
    why_no_item,
    writer_name,
)
from paraph.archive.images.formats import HEAD_BYTES, IMAGE_SUFFIXES, is_image, suffix
from paraph.archive.items import Item, Listed, Notice, PassedOver
from paraph.archive.limits import MAX_LAYERS
from paraph.archive.packed.layers import (
    Allowance,
    PastLimit,
    as_packing,
    chunks,
    layers_in,
    size_of,
    unpacked,
)
from paraph.archive.packed.members import Member, head_of, members, packing_of
from paraph.archive.streams import open_stream
from paraph.errors import ParaphError, Unreadable
from paraph.places import Place
from paraph.retries import retried


def list_file(url: str, file_version: str, writer: str | None = None) -> Iterator[Listed]:
    """Whatever could be a cheque is an item, so that it gets a row even if it proves unreadable."""
    name = url.rpartition("/")[2]
    item = Item(item=url, source=url, file_version=file_version, writer=writer)
    if reason := why_no_item(name):
        yield PassedOver(printable(url), reason)
    elif printable(url) != url:
        problem = "The file's path is not valid Unicode. Rename it."
        yield Item(item=printable(url), source=printable(url), file_version=file_version, problem=problem)
    elif suffix(name) in IMAGE_SUFFIXES:
        yield item
    elif holds_many(head := read_head(Place(url), file_version)):
        yield from _list_many(item)
    else:
        yield _alone(item, head)


def holds_many(head: bytes) -> bool:
    """Whether the file that starts so is a cash letter or packed."""
    return bool(Framing.of(head) or packing_of(head))


def read_head(place: Place, file_version: str) -> bytes:
    """The file's first bytes, or none if it cannot be read. Fetching it will then name the cause."""
    if place.is_local and not file_version:
        return b""
    try:
        return bytes(retried(place.fs.cat_file)(place.path, start=0, end=HEAD_BYTES))
    except Exception:  # Each cloud's client has errors of its own.
        return b""


def _alone(item: Item, head: bytes) -> Item | PassedOver:
    """A damaged cash letter whose records are lines is text too, but starts with a record's digits."""
    is_text = (
        head and not head[:4].isdigit() and all(byte >= ord(" ") or byte in b"\t\n\f\r" for byte in head)
    )
    is_note = is_text and not is_image(head) and content_suffix(item.item) not in CASH_LETTER_SUFFIXES
    return PassedOver(item.item, "a text file") if is_note else item


def _list_many(whole: Item) -> Iterator[Listed]:
    try:
        with open_stream(Place(whole.source)) as file:
            yield from _inside(whole, file, Allowance(size_of(file)))
    except PastLimit as limit:
        yield from _refused(whole, limit)
    except Exception as error:  # Each cloud's client has errors of its own.
        raise ParaphError(f"Cannot read {whole.source}: {cause_of(error)}.") from error


def _inside(whole: Item, file: IO[bytes], allowance: Allowance) -> Iterator[Listed]:
    """The items of a cash letter or a packed file. `whole` says what it is called, and where it lies."""
    if framing := Framing.of(head_of(file)):
        for one in CashLetter(whole.item, whole.file_version).items(RecordReader(file, framing)):
            yield one._replace(source=whole.source, packing=whole.packing) if isinstance(one, Item) else one
        return
    found, faults = [], []
    try:
        for member in members(file):
            allowance.spend(files=1)
            found.append(member._replace(name=printable(member.name)))
    except PastLimit:
        raise
    except Unreadable as damage:
        faults.append(damage)
    if not faults and all(why_no_item(member.name) for member in found):
        faults.append(Unreadable("The packed file holds no image and no cash letter."))
    for member, item in zip(found, _as_items(whole, found), strict=True):
        try:
            yield from _list_member(item, member, file, allowance)
        except PastLimit:
            raise
        except Unreadable as damage:
            yield from _refused(item, damage)
    for fault in faults:
        yield from _refused(whole, fault)


def _as_items(whole: Item, found: Sequence[Member]) -> Iterator[Item]:
    """Unless the packed file lies in a writer's folder, the folders in it are writers."""
    depth = _wrapping([one.name.split("/")[:-1] for one in found if not why_no_item(one.name)])
    around, seen = layers_in(whole.packing), Counter[str]()
    for name, layer, problem in found:
        seen[name] += 1
        path = name.split("/")[depth:-1]
        yield whole._replace(
            item="/".join(filter(None, [whole.item, name])) + (f"#copy={seen[name]}" * (seen[name] > 1)),
            writer=whole.writer or (writer_name(path[0]) if path else None),
            problem=problem,
            packing=as_packing([*around, layer]),
        )


def _wrapping(paths: Sequence[Sequence[str]]) -> int:
    """Packing a folder puts its name before every path. It is a writer only if there is no folder in it."""
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))))
    return shared if any(len(path) > shared for path in paths) else max(0, shared - 1)


def _list_member(item: Item, member: Member, file: IO[bytes], allowance: Allowance) -> Iterator[Listed]:
    if reason := why_no_item(member.name):
        yield PassedOver(item.item, reason)
    elif item.problem or suffix(member.name) in IMAGE_SUFFIXES:
        yield item
    elif not holds_many(head := next(chunks(file, member.layer), b"")[:HEAD_BYTES]):
        yield _alone(item, head)
    elif packing_of(head) and len(layers_in(item.packing)) == MAX_LAYERS:
        raise Unreadable(f"The file is packed in more layers than the limit of {MAX_LAYERS}.")
    else:
        with unpacked(file, member.layer, allowance) as content:
            yield from _inside(item, content, allowance)


def _refused(item: Item, cause: Unreadable) -> Iterator[Listed]:
    """One item stands for all that cannot be listed."""
    yield item._replace(problem=str(cause))
    yield Notice(f"{item.item}: {cause}")
