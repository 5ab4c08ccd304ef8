"""What a folder's listing says of the files in it."""

import os
import stat
from typing import Any, NamedTuple

from paraph.errors import ParaphError
from paraph.places import Place, redact
from paraph.retries import retried

#: Web servers have no listings.
WEB = ("http://", "https://")
#: The keys under which file systems list a file's version, the most telling first.
_VERSION_KEYS = ("ETag", "etag", "generation", "LastModified", "last_modified", "mtime", "created")


class FileInfo(NamedTuple):
    name: str
    is_folder: bool
    #: The size and the ETag or time. Empty for a folder, and for a link that leads nowhere.
    file_version: str = ""


def list_folder(folder: Place) -> list[FileInfo]:
    """The entries directly in a folder, by name. A folder that cannot be read is an error."""
    try:
        if folder.is_local:
            with os.scandir(folder.url) as found:
                return sorted(
                    FileInfo(one.name, True)
                    if _is_folder(one)
                    else FileInfo(one.name, False, local_version(one.path))
                    for one in found
                )
        inside = f"{folder.path.rstrip('/')}/"
        # Consoles mark a folder with an empty object of the folder's own name.
        return sorted(
            file_info(info)
            for info in retried(folder.fs.ls)(folder.path, detail=True)
            if info["name"].startswith(inside) and info["name"] != inside
        )
    except Exception as error:  # Each cloud's client has errors of its own.
        raise ParaphError(f"Cannot list {folder}: {cause_of(error)}.") from error


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads in a circle is an item, whose row will say so.
        return False


def file_info(info: dict[str, Any]) -> FileInfo:
    """From what fsspec says of a remote file."""
    name = info["name"].rstrip("/").rpartition("/")[2]
    if info["type"] == "directory":
        return FileInfo(name, True)
    version = next((str(info[key]).strip('"') for key in _VERSION_KEYS if info.get(key)), None)
    return FileInfo(name, False, f"{info['size']}-{version}" if version and info["size"] is not None else "")


def local_version(path: str) -> str:
    """Empty for anything but an ordinary file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else ""


def listed_size(file_version: str) -> int | None:
    size = file_version.partition("-")[0]
    return int(size) if size.isdecimal() else None


def cause_of(error: Exception) -> str:
    return redact(getattr(error, "strerror", None) or str(error) or type(error).__name__).rstrip(".")
