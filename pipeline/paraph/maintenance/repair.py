"""Checking every stored file, and making again what was damaged."""

from paraph.errors import Damaged
from paraph.runtime.session import Session
from paraph.scanning.extract import extract
from paraph.scanning.select import select
from paraph.store.scratch import JOBS
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.versions import ModelVersion
from paraph.workspace.selection import Selection
from paraph.workspace.signatures import signatures_of

_BYTES_A_TASK = 64 << 20
_MOST_SEGMENTS_A_TASK = 256


def find_damage(session: Session) -> dict[str, list[str]]:
    """What is wrong, by segment."""
    segments = list(session.store.snapshot.segments)
    tasks = 1 + max(
        sum(segment.size for segment in segments) // _BYTES_A_TASK, len(segments) // _MOST_SEGMENTS_A_TASK
    )
    found = session.map("verify-files", _verify, [segments[start::tasks] for start in range(tasks)])
    return {name: faults for some in found for name, faults in some.items()}


def extract_again(session: Session, version: ModelVersion) -> int:
    """Read from the archive the items whose signatures are no longer stored. Returns how many it lacks."""
    batches = extract(session, select(session, Selection()), version)
    return sum(session.map("count-lost", _still_lost, batches))


def _still_lost(store: Store, batch: Segment) -> int:
    jobs = [job for job in store.batch(JOBS, batch) if not job.retry]
    return sum(not rows or rows[0].retry for rows in signatures_of(store, jobs))


def _verify(store: Store, segments: list[Segment]) -> dict[str, list[str]]:
    def faults(segment: Segment) -> list[str]:
        found = []
        for suffix in segment.checksums:
            try:
                store.fetch(segment, suffix)
            except Damaged as damage:
                found.append(damage.fault)
        return found

    checked = zip(segments, store.place.side_by_side(faults, segments), strict=True)
    return {segment.name: found for segment, found in checked if found}
