"""What one file holds: an image, the items of a cash letter, or nothing to check."""

from collections.abc import Iterator

from paraph.archive.cashletters.cash_letter import CashLetter
from paraph.archive.cashletters.records import Framing, RecordReader
from paraph.archive.folders.file_info import cause_of
from paraph.archive.images.formats import HEAD_BYTES, IMAGE_SUFFIXES, is_image, suffix
from paraph.archive.items import Item, Listed, PassedOver
from paraph.archive.streams import open_stream
from paraph.errors import ParaphError
from paraph.places import Place
from paraph.retries import retried

TABLE_SUFFIXES = frozenset(["csv", "tsv", "parquet", "pq"])
_CLUTTER_SUFFIXES = frozenset(
    ["db", "ini", "lnk", "xml", "json", "toml", "yaml", "md", "html", "log", "md5", "sha256", "xls", "xlsx"]
)
_CLUTTER_NAMES = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"])
#: A file of such a name that is no cash letter has been damaged, and must not pass as a note.
CASH_LETTER_SUFFIXES = frozenset(["x9", "x937", "937", "icl"])
_MARKER_NAMES = frozenset(["_SUCCESS", "Icon\r"])


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER_NAMES


def needs_opening(name: str) -> bool:
    """Whether only the file's content can tell what it is."""
    return suffix(name) not in IMAGE_SUFFIXES and not _why_no_item(name)


def _why_no_item(name: str) -> str | None:
    if is_hidden(name):
        return "a hidden or system file"
    if suffix(name) in TABLE_SUFFIXES:
        return "a table (a manifest only if named itself)"
    if suffix(name) in _CLUTTER_SUFFIXES or name in _MARKER_NAMES:
        return "not an image"
    return None


def list_file(url: str, file_version: str, writer: str | None = None) -> Iterator[Listed]:
    """Whatever could be a cheque is an item, so that it gets a row even if it proves unreadable."""
    name = url.rpartition("/")[2]
    item = Item(item=url, source=url, file_version=file_version, writer=writer)
    if reason := _why_no_item(name):
        yield PassedOver(printable(url), reason)
    elif printable(url) != url:
        problem = "The file's path is not valid Unicode. Rename it."
        yield Item(item=printable(url), source=printable(url), file_version=file_version, problem=problem)
    elif suffix(name) in IMAGE_SUFFIXES or not (head := read_head(Place(url), file_version)):
        yield item
    elif framing := Framing.of(head):
        yield from _list_cash_letter(Place(url), file_version, framing)
    elif _is_text(head) and not is_image(head) and suffix(name) not in CASH_LETTER_SUFFIXES:
        yield PassedOver(url, "a text file")
    else:
        yield item


def printable(name: str) -> str:
    """`name` with escapes for the bytes in it that are not UTF-8, which no table could store."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def read_head(place: Place, file_version: str) -> bytes:
    """The file's first bytes, or none if it cannot be read. Fetching it will then name the cause."""
    if place.is_local and not file_version:
        return b""
    try:
        return bytes(retried(place.fs.cat_file)(place.path, start=0, end=HEAD_BYTES))
    except Exception:  # Each cloud's client has errors of its own.
        return b""


def _is_text(head: bytes) -> bool:
    """A damaged cash letter whose records are lines is text too, but starts with a record's digits."""
    return not head[:4].isdigit() and all(byte >= ord(" ") or byte in b"\t\n\f\r" for byte in head)


def _list_cash_letter(place: Place, file_version: str, framing: Framing) -> Iterator[Listed]:
    try:
        with open_stream(place) as file:
            yield from CashLetter(place.url, file_version).items(RecordReader(file, framing))
    except Exception as error:  # Each cloud's client has errors of its own.
        raise ParaphError(f"Cannot read the cash letter {place}: {cause_of(error)}.") from error
