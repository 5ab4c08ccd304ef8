"""What the benchmarks run on, and how they time it."""

import csv
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import paraph
from paraph.runtime.cluster import connect
from paraph.synthetic.cheques import as_tiff, draw_cheque
from paraph.synthetic.signatures import draw_signature

REFERENCES = 5


@dataclass
class Workload:
    """Rows of `path` and `writer`."""

    references: list[dict]
    questioned: list[dict]


def cluster(workers):
    return connect({"workers": workers, "dashboard": "127.0.0.1:0"})


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def manifest(folder, rows):
    with tempfile.NamedTemporaryFile("w", suffix=".csv", dir=folder, newline="", delete=False) as file:
        out = csv.DictWriter(file, list(rows[0]))
        out.writeheader()
        out.writerows(rows)
    return Path(file.name)


def fresh(workspace):
    """A copy in which nothing has been scanned."""
    return shutil.copytree(workspace, Path(tempfile.mkdtemp(dir=workspace.parent)) / "workspace")


def decoding_seconds(rows):
    """What Pillow takes for one of the files: the best of three passes."""

    def decode_all():
        for row in rows[::4]:
            Image.open(row["path"]).load()

    return min(seconds(decode_all) for _ in range(3)) / len(rows[::4])


def seconds_an_item(workspace, rows, client, **options):
    """What one more item adds to a scan, at the best of two tries, and the workspace with all the rows."""
    few = rows[: len(rows) // 8]
    taken = []
    for some in (few, rows, few, rows):  # the first also warms the workers up
        scanned = fresh(workspace)
        taken.append(
            seconds(paraph.scan, scanned, manifest(workspace.parent, some), client=client, **options)
        )
    return (min(taken[1::2]) - min(taken[::2])) / (len(rows) - len(few)), scanned


def signatures(folder, source, items):
    """A small set is repeated under further writers, each time in other files with another margin."""
    if source:
        writers = [sorted(writer.iterdir()) for writer in sorted(source.iterdir()) if writer.is_dir()]
        hands = [[np.asarray(Image.open(path).convert("L")) for path in paths] for paths in writers]
    else:
        hands = [[draw_signature(writer, take) for take in range(24)] for writer in range(5)]
    load, writer = Workload([], []), 0
    (folder / "signatures").mkdir()
    while len(load.questioned) < items:
        repeat, hand = divmod(writer, len(hands))
        for take, pixels in enumerate(hands[hand]):
            path = folder / f"signatures/{writer}-{take}.png"
            Image.fromarray(np.pad(pixels, [(repeat % 5, 0), (repeat // 5, 0)], "edge")).save(path)
            (load.references if take < REFERENCES else load.questioned).append(
                {"path": path, "writer": writer}
            )
        writer += 1
    return load


def cheques(folder, source, items):
    if source:
        tables = [
            csv.DictReader((source / f"{name}.csv").read_text().splitlines())
            for name in ("references", "questioned")
        ]
        return Workload(
            *([{"path": source / row["path"], "writer": row["writer"]} for row in rows] for rows in tables)
        )
    load = Workload([], [])
    (folder / "cheques").mkdir()
    for writer in range(1, 1 + items // 20):
        for take in range(REFERENCES + 20):
            path = folder / f"cheques/{writer}-{take}.tif"
            path.write_bytes(as_tiff(draw_cheque(draw_signature(writer, take), writer, take)[0]))
            (load.references if take < REFERENCES else load.questioned).append(
                {"path": path, "writer": writer}
            )
    return load
