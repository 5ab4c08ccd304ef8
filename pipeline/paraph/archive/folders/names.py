"""What a file's name tells of its content."""

import re
import unicodedata

from paraph.archive.images.formats import IMAGE_SUFFIXES, suffix

TABLE_SUFFIXES = frozenset(["csv", "tsv", "parquet", "pq"])
WORKBOOK_SUFFIXES = frozenset(["xls", "xlsx", "xlsm", "ods"])
_CLUTTER_SUFFIXES = WORKBOOK_SUFFIXES | frozenset(
    ["db", "ini", "lnk", "xml", "json", "toml", "yaml", "md", "html", "log", "md5", "sha256"]
)
_CLUTTER_NAMES = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"])
#: A file of such a name that is no cash letter has been damaged, and must not pass as a note.
CASH_LETTER_SUFFIXES = frozenset(["x9", "x937", "937", "icl"])
_MARKER_NAMES = frozenset(["_SUCCESS", "Icon\r"])
_COMPRESSED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)


def content_suffix(name: str) -> str:
    """`csv` for `march.csv` and for `march.csv.gz`."""
    return suffix(_COMPRESSED.sub("", name))


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER_NAMES


def needs_opening(name: str) -> bool:
    """Whether only the file's content can tell what it is."""
    return suffix(name) not in IMAGE_SUFFIXES and not why_no_item(name)


def why_no_item(path: str) -> str | None:
    """`path` is a name, or a path within a packed file."""
    *_, name = parts = path.split("/")
    if any(is_hidden(part) and part != ".." for part in parts):
        return "a hidden or system file"
    if (kind := content_suffix(name)) in TABLE_SUFFIXES:
        return "a table (a manifest only if named itself)"
    return "not an image" if kind in _CLUTTER_SUFFIXES or name in _MARKER_NAMES else None


def printable(name: str) -> str:
    """`name` with escapes for the bytes in it that are not UTF-8, which no table could store."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def writer_name(folder: str) -> str:
    """macOS stores a folder's accents apart from their letters; manifests do not."""
    return unicodedata.normalize("NFC", folder)
