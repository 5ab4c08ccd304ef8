"""The demo: a synthetic archive, enrolled and scanned."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Unpack

import pyarrow as pa
import pyarrow.parquet as pq

from paraph.arguments import converting
from paraph.enrolment.verbs import enrol
from paraph.errors import ParaphError
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.reports.summary import Summary
from paraph.runtime.cluster import connect
from paraph.scanning.verbs import scan
from paraph.synthetic.archives import write_demo

_NOTICE = "SYNTHETIC.txt"
_NOTICE_TEXT = b"paraph demo made all that is here. The writers, signatures and cheques are synthetic.\n"


@dataclass(frozen=True)
class Demo:
    writers: int
    summary: Summary
    #: For each kind of cheque that was made, the verdicts that it got.
    verdicts: dict[str, dict[str, int]]


@converting
def demo(folder: Location = "paraph-demo", **cluster: Unpack[ClusterOptions]) -> Demo:
    """Make synthetic paid cheques, specimens and new cheques in `folder`, then enrol and scan them."""
    place = Place.of(folder)
    if (place / _NOTICE).exists():  # an earlier demo's files are left as they are
        place = next(again for n in count(2) if not (again := place / f"again-{n}").exists())
    elif any(
        (place / name).exists() for name in ("paid.x937", "references", "archive", "workspace", "report")
    ):
        raise ParaphError(f"{place} holds files that the demo would mix its own with. Name a new folder.")
    (place / _NOTICE).write(_NOTICE_TEXT)
    made = write_demo(place)
    with connect(cluster) as client:
        enrol(place / "workspace", made.paid, client=client)
        enrolment = enrol(place / "workspace", made.references, client=client)
        summary = scan(place / "workspace", made.archive, report=place / "report", client=client)
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    # Without threads: one that outlives the interpreter aborts the process as it lets go of these bytes.
    results = pq.ParquetFile(pa.BufferReader((place / "report/results.parquet").read()))
    for row in results.read(use_threads=False).to_pylist():
        verdicts[made.truth_of(row["source"], row["serial"]).kind][row["verdict"]] += 1
    return Demo(enrolment.writers, summary, {kind: dict(counts) for kind, counts in verdicts.items()})
