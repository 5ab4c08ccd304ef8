"""The numbered commit log. What is not committed does not exist."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paraph.errors import Damaged, ParaphError
from paraph.places import Place
from paraph.store.keys import digest

FORMAT = 1
SEGMENTS, SCRATCH = "segments", "scratch"
#: A checkpoint costs as much as there are segments, so a large workspace writes them more rarely.
_LEAST_COMMITS_A_CHECKPOINT = 16
_SEGMENTS_A_COMMIT = 2048


@dataclass(frozen=True, slots=True)
class Segment:
    """Immutable files that one task wrote: rows in Parquet and, for some tables, their arrays in Zarr."""

    #: The files' path within the workspace, less their suffix.
    name: str
    table: str
    tag: str
    rows: int
    first_key: int
    last_key: int
    size: int
    #: By suffix.
    checksums: dict[str, str]

    @property
    def run(self) -> str:
        return self.name.split("/")[-2]

    @property
    def is_scratch(self) -> bool:
        return self.name.startswith(SCRATCH)

    @property
    def files(self) -> list[str]:
        return [self.name + suffix for suffix in self.checksums]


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
    segments: dict[str, Segment] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def by_table(self) -> dict[str, list[Segment]]:
        tables: dict[str, list[Segment]] = {}
        for segment in self.segments.values():
            tables.setdefault(segment.table, []).append(segment)
        return tables

    def all(self, kind: str) -> dict[str, Any]:
        """The facts named `kind/...`, by the rest of their name."""
        prefix = f"{kind}/"
        return {
            name.removeprefix(prefix): fact for name, fact in self.facts.items() if name.startswith(prefix)
        }

    @cached_property
    def key_ranges(self) -> dict[str, NDArray[np.int64]]:
        """By table, each segment's first and last key."""
        return {
            table: np.array([(s.first_key, s.last_key) for s in some])
            for table, some in self.by_table.items()
        }

    def after(self, *commits: dict[str, Any]) -> "Snapshot":
        if not commits:
            return self
        segments, facts = dict(self.segments), dict(self.facts)
        for commit in commits:
            segments |= {segment["name"]: Segment(**segment) for segment in commit["add"]}
            for name in commit["drop"]:
                segments.pop(name, None)
            facts |= commit["facts"]
        facts = {name: fact for name, fact in facts.items() if fact is not None}
        return Snapshot(commits[-1]["number"], commits[-1]["id"], segments, facts)


@dataclass(frozen=True)
class Log:
    workspace: Place

    def latest(self, known: Snapshot | None = None) -> Snapshot:
        """The newest snapshot. With one that is `known`, only the commits since are read."""
        # A workspace that was deleted and made again has other commits under the same numbers.
        if known is None or (self._read(self._place(known.number)) or {}).get("id") != known.commit_id:
            checkpoint = self._read(self._checkpoint)
            known = Snapshot().after(checkpoint) if checkpoint else Snapshot()
        return known.after(*self.since(known.number))

    def since(self, number: int) -> Iterator[dict[str, Any]]:
        for following in count(number + 1):
            commit = self._read(self._place(following))
            if commit is None:
                if not self._place(following + 1).exists():
                    return
                commit = self._read(self._place(following))  # both may have just been written
            if commit is None:
                raise Damaged(f"{self._place(following)} is missing.", "Restore it from a backup.")
            yield commit

    def commit(self, snapshot: Snapshot, decide: Callable[[Snapshot], Change]) -> Snapshot:
        """Commit what `decide` makes of the newest snapshot. It is asked again after each lost race."""
        while True:
            commit = _commit(snapshot.number + 1, uuid.uuid4().hex, decide(snapshot))
            place = self._place(commit["number"])
            # After a broken connection, the file that is in the way may be our own.
            if place.create(_sealed(commit)) or (self._read(place) or {}).get("id") == commit["id"]:
                break
            snapshot = self.latest(snapshot)
        snapshot = snapshot.after(json.loads(json.dumps(commit)))
        every = max(
            _LEAST_COMMITS_A_CHECKPOINT, 1 << (len(snapshot.segments) // _SEGMENTS_A_COMMIT).bit_length()
        )
        if snapshot.number % every == 0:
            everything = Change(list(snapshot.segments.values()), (), snapshot.facts)
            self._checkpoint.write(_sealed(_commit(snapshot.number, snapshot.commit_id, everything)))
        return snapshot

    @property
    def _checkpoint(self) -> Place:
        return self.workspace / "checkpoint.json"

    def _place(self, number: int) -> Place:
        return self.workspace / f"log/{number:010}.json"

    def _read(self, place: Place) -> dict[str, Any] | None:
        try:
            body, _, checksum = place.read().decode(errors="replace").rstrip("\n").rpartition("\n")
        except (FileNotFoundError, NotADirectoryError):
            return None
        if f'"{digest(body)}"' != checksum:
            if place == self._checkpoint:  # only a short cut: the log holds the same
                return None
            raise Damaged(f"{place} is damaged.", "Restore it from a backup.")
        commit: dict[str, Any] = json.loads(body)
        if commit["format"] != FORMAT:
            raise ParaphError(
                f"{self.workspace} is in format {commit['format']}, and this paraph reads format {FORMAT}. "
                "Upgrade paraph."
            )
        return commit


def _commit(number: int, commit_id: str, change: Change) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "number": number,
        "id": commit_id,
        "add": [{name: getattr(segment, name) for name in Segment.__slots__} for segment in change.add],
        "drop": list(change.drop),
        "facts": dict(change.facts),
    }


def _sealed(commit: dict[str, Any]) -> bytes:
    """Two lines of JSON: the commit, and its checksum."""
    body = json.dumps(commit, separators=(",", ":"))
    return f'{body}\n"{digest(body)}"\n'.encode()
