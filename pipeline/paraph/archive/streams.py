"""Large files, read piece by piece."""

import io
from typing import IO, Any

from paraph.archive.limits import MEGABYTE
from paraph.places import Place
from paraph.retries import retried

_REMOTE_BLOCK_BYTES = 4 * MEGABYTE


def open_stream(place: Place) -> IO[bytes]:
    """A seekable, buffered file. A remote one waits out an outage and goes on where it was."""
    if place.is_local:
        return open(place.url, "rb")  # noqa: PTH123
    remote = retried(place.fs.open)(place.path, "rb", cache_type="none")
    return io.BufferedReader(_PatientFile(remote), _REMOTE_BLOCK_BYTES)


class _PatientFile(io.RawIOBase):
    def __init__(self, remote: Any) -> None:
        self._remote = remote

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._remote.seek(offset, whence))

    @retried
    def readinto(self, buffer: Any) -> int:
        return int(self._remote.readinto(buffer))
