"""The report of an enrolment: what became of each reference."""

from collections import Counter

from paraph.enrolment.references import REPEATED
from paraph.enrolment.train import vetted
from paraph.places import Place
from paraph.reports.enrolment import ShownReference, render_enrolment
from paraph.reports.queue.pictures import Drawing
from paraph.reports.tables import table_writer
from paraph.runtime.shuffle import packs
from paraph.store.columns import to_columns
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import REFERENCES, REPORTED, USED, Reference, Reported
from paraph.store.versions import ModelVersion

_SHOWN = 1000
_ROWS_AT_ONCE = 4096
_INKS_AT_ONCE = 256
_COLUMNS = ["item", "source", "writer", "outcome", "detail", "origin"]


def write_enrolment(
    store: Store, outcomes: list[Segment], version: ModelVersion | None, place: Place
) -> tuple[dict[str, int], list[Segment]]:
    """Write the tables and the page. Returns the count of each outcome, and the `REPORTED` writers."""
    counts: Counter[str] = Counter()
    left_out: list[Reference] = []
    used: list[Reference] = []
    writers: set[int] = set()

    with table_writer(place, "references") as add_references:
        for some in list(packs(sorted(outcomes, key=lambda s: s.first_key), _ROWS_AT_ONCE)) or [[]]:
            rows = sorted(
                vetted(store, version, store.batch(REFERENCES, *some)), key=lambda r: (r.writer, r.item)
            )
            for row in rows:
                counts[row.outcome] += 1
                writers.add(row.key)
                if len(kind := used if row.outcome == USED else left_out) < _SHOWN:
                    kind.append(row)
            add_references(to_columns(Reference, rows).select(_COLUMNS))
    page = render_enrolment(
        store.run, version.number if version else 0, counts, _shown(store, left_out + used)
    )
    (place / "index.html").write(page.encode())
    return dict(counts), store.write(REPORTED, [Reported(key=key, run=store.run) for key in writers])


def _shown(store: Store, rows: list[Reference]) -> list[ShownReference]:
    wanted = {(row.writer, row.item, row.content) for row in rows if row.content}
    stored = store.current(REFERENCES, {row.key for row in rows})
    inked = [
        row
        for row in stored
        if (row.writer, row.item, row.content) in wanted and row.outcome in (USED, REPEATED)
    ]
    pictures: dict[tuple[str, str], bytes] = {}
    for start in range(0, len(inked), _INKS_AT_ONCE):
        some = inked[start : start + _INKS_AT_ONCE]
        pictures |= {
            (row.writer, row.item): Drawing(ink).picture
            for row, ink in zip(some, store.inks(some), strict=True)
        }
    return [
        ShownReference(
            r.item, r.source, r.writer, r.outcome == USED, r.detail, pictures.get((r.writer, r.item))
        )
        for r in rows
    ]
