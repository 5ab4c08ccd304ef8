"""Checking every stored file, and making again what was damaged."""

from paraph.errors import Damaged
from paraph.stages.extract import extract
from paraph.stages.select import Selection, select
from paraph.stages.session import Session
from paraph.stages.shuffle import rows_in
from paraph.store.log import Segment
from paraph.store.store import Store
from paraph.store.versions import Version

_BYTES_A_TASK = 64 << 20
_MOST_SEGMENTS_A_TASK = 256


def find_damage(session: Session) -> dict[str, list[str]]:
    """What is wrong, by segment."""
    segments = list(session.store.snapshot.segments.values())
    tasks = 1 + max(
        sum(segment.size for segment in segments) // _BYTES_A_TASK, len(segments) // _MOST_SEGMENTS_A_TASK
    )
    found = session.map("verify-files", _verify, [segments[start::tasks] for start in range(tasks)])
    return {name: faults for some in found for name, faults in some.items()}


def extract_again(session: Session, version: Version) -> None:
    """Read from the archive the items whose signatures are no longer stored."""
    entries = select(session, Selection())
    if rows_in(entries):
        extract(session, entries, version)


def _verify(store: Store, segments: list[Segment]) -> dict[str, list[str]]:
    def faults(segment: Segment) -> list[str]:
        found = []
        for suffix in segment.checksums:
            try:
                store.fetch(segment, suffix)
            except Damaged as damage:
                found.append(damage.fault)
        return found

    checked = zip(segments, store.overlapped(faults, segments), strict=True)
    return {segment.name: found for segment, found in checked if found}
