"""Local paths and fsspec URLs behind one small type."""

import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from paraph.errors import ParaphError
from paraph.file_systems import as_web_page, file_system
from paraph.prefetch import Answer, Request, prefetched
from paraph.retries import http_status, retried

_SECRET = re.compile(
    r"(?<=://)[^/@\s:]*:[^/\s]*@|(?<=[?&])[\w-]*(?:sig|signature|token|credential|key)(?:id)?=[^&\s]*", re.I
)
_PRECONDITION_FAILED = 412


def redact(text: str) -> str:
    """`text` without the passwords and signed tokens of any URL in it."""
    return _SECRET.sub("", text)


@dataclass(frozen=True, slots=True)
class Place:
    """An absolute local path, or a URL. It names the same thing on the driver and on every worker."""

    url: str

    @classmethod
    def of(cls, location: "Location") -> "Place":
        if isinstance(location, Place):
            return location
        text = os.fspath(location).removeprefix("file://")
        if "://" not in text:
            return cls(os.path.abspath(Path(text).expanduser()))  # noqa: PTH100 - links stay as they are named
        if redact(text) != text:
            raise ParaphError(f"{redact(text)} was given with a credential. Put it in the environment.")
        return cls(text.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> "Place":
        return Place(f"{self.url.rstrip('/')}/{name}")

    @property
    def protocol(self) -> str:
        return self.url.partition("://")[0] if "://" in self.url else "file"

    @property
    def is_local(self) -> bool:
        return self.protocol == "file"

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def parent(self) -> "Place":
        return Place(self.url.rpartition("/")[0] or "/")

    @property
    def fs(self) -> Any:
        try:
            return file_system("file://" if self.is_local else "/".join(self.url.split("/")[:3]))
        except (ImportError, ValueError) as error:
            raise ParaphError(f"Cannot open {self}: {error}") from error

    @property
    def path(self) -> str:
        """This place as `fs` spells it."""
        return self.url if self.is_local else str(self.fs._strip_protocol(self.url))

    def at(self, path: str) -> "Place":
        """The place on the same file system that `fs` spells as `path`."""
        if self.is_local:
            return Place(path)
        root = Place("/".join(self.url.split("/")[:3]))
        return root / path.removeprefix(root.path).lstrip("/")

    def side_by_side(self, send: Callable[[Request], Answer], requests: Sequence[Request]) -> list[Answer]:
        """Send each request to this place, all at once where they wait on a network."""
        return list(map(send, requests) if self.is_local or len(requests) < 2 else prefetched(send, requests))

    @retried
    def exists(self) -> bool:
        return bool(self.fs.exists(self.path))

    @retried
    def read(self) -> bytes:
        return bytes(self.fs.cat_file(self.path))

    @retried
    def files(self) -> dict[str, dict[str, Any]]:
        """What a listing says of every file below this folder, by relative name and in order."""
        # On a disk, fsspec would pass over a folder that it may not list.
        found = self.fs.find(self.path, detail=True, **{"on_error": _unless_gone} if self.is_local else {})
        return {path.removeprefix(f"{self.path}/"): found[path] for path in sorted(found)}

    @retried
    def write(self, data: bytes) -> None:
        """Write a whole file: a reader sees all of it or none."""
        if self.is_local:
            with self.writer() as file:
                file.write(data)
        else:
            self.fs.pipe_file(self.path, data, **as_web_page(self.fs) if self.name.endswith(".html") else {})

    @retried
    def create(self, data: bytes) -> bool:
        """Write a whole file unless one exists. Of any number of racing callers, exactly one gets True."""
        try:
            if self.is_local:
                with self._draft() as (draft, file):
                    file.write(data)
                    _flush(file)
                    os.link(draft, self.url)
            else:
                self.fs.pipe_file(self.path, data, mode="create")
        except FileExistsError:
            return False
        except OSError as error:
            if http_status(error) != _PRECONDITION_FAILED:  # S3 servers differ in how they tell the loser
                raise
            return False
        return True

    @contextmanager
    def writer(self) -> Iterator[IO[bytes]]:
        """Stream into a file, which appears only when the block ends well."""
        if self.is_local:
            with self._draft() as (draft, file):
                yield file
                _flush(file)
                draft.replace(self.url)
        else:
            # Only a whole file can be sent again after an outage, and only that is atomic on Azure.
            with NamedTemporaryFile(prefix="paraph-") as file:
                yield file
                file.flush()
                retried(self.fs.put_file)(file.name, self.path)

    @retried
    def delete(self) -> None:
        """Delete a file, if it exists. fsspec's `rm` would take the name for a pattern, and hide refusals."""
        with suppress(FileNotFoundError):
            self.fs.rm_file(self.path)

    def delete_folder(self) -> None:
        if self.is_local:
            shutil.rmtree(self.url, onerror=lambda _, __, raised: _unless_gone(raised[1]))
        else:
            self.side_by_side(Place.delete, [self / name for name in self.files()])

    @contextmanager
    def _draft(self) -> Iterator[tuple[Path, IO[bytes]]]:
        """A temporary file beside this one. Signatures are biometric data, so only the owner may read it."""
        folder = Path(self.url).parent
        _make_private(folder)
        draft = folder / f".{uuid.uuid4().hex}.draft"
        try:
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                yield draft, file
        finally:
            draft.unlink(missing_ok=True)


Location = str | os.PathLike[str] | Place


def _unless_gone(error: BaseException) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _flush(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def _make_private(folder: Path) -> None:
    if not folder.is_dir():
        _make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
