"""The numbered commit log. What is not committed does not exist."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_128_digest

from paraph.errors import Damaged, ParaphError
from paraph.places import Place
from paraph.store import format1
from paraph.store.columns import schema_of
from paraph.store.keys import digest
from paraph.store.segments import FORMAT, Catalogue, Segment

_COMMITS_A_CHECKPOINT = 16
_CHECKSUM_BYTES = 16
#: Commits are asked for side by side, at first so few that an unchanged log costs little.
_FIRST_LOOK, _LATER_LOOKS = 3, 16
#: A reader who is this many commits behind is better served by the checkpoint.
_FAR_BEHIND = 2 * _COMMITS_A_CHECKPOINT

Commit = dict[str, Any]


@dataclass(frozen=True)
class Change:
    add: Sequence[Segment] = ()
    drop: Sequence[str] = ()
    #: Small JSON values by name, such as `version/3`. None deletes one.
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Snapshot:
    """The workspace as it was after commit `number`."""

    number: int = 0
    commit_id: str = ""
    segments: Catalogue = field(default_factory=Catalogue)
    facts: dict[str, Any] = field(default_factory=dict)
    #: That of the last commit.
    format: int = FORMAT

    def all(self, kind: str) -> dict[str, Any]:
        """The facts named `kind/...`, by the rest of their name."""
        prefix = f"{kind}/"
        return {
            name.removeprefix(prefix): fact for name, fact in self.facts.items() if name.startswith(prefix)
        }

    def after(self, *commits: Commit) -> "Snapshot":
        if not commits:
            return self
        segments = self.segments.changed(
            [Segment(**segment) for commit in commits for segment in commit["add"]],
            [name for commit in commits for name in commit["drop"]],
        )
        facts = self.facts | {name: fact for commit in commits for name, fact in commit["facts"].items()}
        facts = {name: fact for name, fact in facts.items() if fact is not None}
        return Snapshot(commits[-1]["number"], commits[-1]["id"], segments, facts, commits[-1]["format"])


@dataclass(frozen=True)
class Log:
    workspace: Place

    def latest(self, known: Snapshot | None = None) -> Snapshot:
        """The newest snapshot. With one that is `known`, only the commits since are read."""
        if known and known.number:
            recent = list(islice(self.since(known.number - 1), _FAR_BEHIND))
            # A workspace that was deleted and made again has other commits under the same numbers.
            if 0 < len(recent) < _FAR_BEHIND and recent[0]["id"] == known.commit_id:
                return known.after(*recent[1:])
        snapshot = self._from_checkpoint()
        commits = self.since(snapshot.number)
        while some := list(islice(commits, _FAR_BEHIND)):
            snapshot = snapshot.after(*some)
        return snapshot

    def since(self, number: int) -> Iterator[Commit]:
        """The commits after `number`."""
        numbers = range(number + 1, number + 1 + _FIRST_LOOK)
        while True:
            found = self.workspace.side_by_side(self._read, numbers)
            # The last is read only to tell a gap from the end.
            for index, commit in enumerate(found[:-1]):
                if not any(found[index:]):
                    return
                if not (commit := commit or self._read(numbers[index])):  # it may have just been written
                    raise Damaged(f"{self._place(numbers[index])} is missing.", "Restore it from a backup.")
                yield commit
            numbers = range(numbers[-1], numbers[-1] + _LATER_LOOKS)

    def commit(self, snapshot: Snapshot, decide: Callable[[Snapshot], Change]) -> Snapshot:
        """Commit what `decide` makes of the newest snapshot. It is asked again after each lost race."""
        while True:
            number, commit_id = snapshot.number + 1, uuid.uuid4().hex
            sealed = _sealed(number, commit_id, decide(snapshot))
            # After a broken connection, the file that is in the way may be our own.
            if self._place(number).create(sealed) or (self._read(number) or {}).get("id") == commit_id:
                break
            snapshot = self.latest(snapshot)
        snapshot = snapshot.after(self._unsealed(sealed, self._place(number)))
        if number % _COMMITS_A_CHECKPOINT == 0:
            self.save_checkpoint(snapshot)
        return snapshot

    def save_checkpoint(self, snapshot: Snapshot) -> None:
        """A checksum, then the catalogue as Parquet, with a commit of all the facts in its metadata."""
        header = _sealed(snapshot.number, snapshot.commit_id, Change(facts=snapshot.facts))
        file, columns = pa.BufferOutputStream(), snapshot.segments.columns
        pq.write_table(columns.replace_schema_metadata({"commit": header}), file, compression="zstd")
        parquet = file.getvalue().to_pybytes()
        with suppress(Exception):  # only a short cut: the log holds the same
            self._checkpoint.write(xxh3_128_digest(parquet) + parquet)

    def _from_checkpoint(self) -> Snapshot:
        try:
            saved = self._checkpoint.read()
        except (FileNotFoundError, NotADirectoryError):
            return Snapshot()
        checksum, parquet = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
        if checksum != xxh3_128_digest(parquet):
            return Snapshot()
        file = pq.ParquetFile(pa.BufferReader(parquet))
        commit = self._unsealed(file.metadata.metadata[b"commit"], self._checkpoint)
        columns = file.read(use_threads=False)
        if commit["format"] == 1:
            commit["add"] = format1.upgraded_segments(columns.to_pylist())
            return Snapshot().after(commit)
        return Snapshot(segments=Catalogue(columns.cast(schema_of(Segment)).combine_chunks())).after(commit)

    @property
    def _checkpoint(self) -> Place:
        return self.workspace / "checkpoint.bin"

    def _place(self, number: int) -> Place:
        return self.workspace / f"log/{number:010}.json"

    def _read(self, number: int) -> Commit | None:
        try:
            return self._unsealed(self._place(number).read(), self._place(number))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _unsealed(self, sealed: bytes, place: Place) -> Commit:
        body, _, checksum = sealed.decode(errors="replace").rstrip("\n").rpartition("\n")
        if f'"{digest(body)}"' != checksum:
            raise Damaged(f"{place} is damaged.", "Restore it from a backup.")
        commit: Commit = json.loads(body)
        if commit["format"] > FORMAT:
            raise ParaphError(
                f"{self.workspace} is in format {commit['format']}, "
                f"and this paraph reads up to format {FORMAT}. Upgrade paraph."
            )
        return format1.upgraded_commit(commit) if commit["format"] == 1 else commit


def _sealed(number: int, commit_id: str, change: Change) -> bytes:
    """Two lines of JSON: the commit, and its checksum."""
    commit = {
        "format": FORMAT,
        "number": number,
        "id": commit_id,
        "add": [{name: getattr(segment, name) for name in Segment.__slots__} for segment in change.add],
        "drop": list(change.drop),
        "facts": dict(change.facts),
    }
    body = json.dumps(commit, separators=(",", ":"))
    return f'{body}\n"{digest(body)}"\n'.encode()
