"""The other verbs and kinds of input, against a scan of the same cheques as TIFF files."""

import datetime
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

from benchmarks import workload
from benchmarks.workload import cluster, fresh, manifest, seconds
from PIL import Image

import paraph
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries

ITEMS = 200


def command_seconds(*arguments, runs=3):
    """The best of a few runs."""
    line = [Path(sys.executable).with_name("paraph"), *arguments]
    return min(seconds(subprocess.run, line, check=True, capture_output=True) for _ in range(runs))


def rows(folder, options, items=ITEMS):
    yield "`paraph --help`", f"{command_seconds('--help'):.2f} s", "0.3 s"
    load = workload.cheques(folder, None, items)
    tiffs, workspace = manifest(folder, load.questioned), folder / "workspace"
    others = {
        "a cash letter": _cash_letter(folder, load.questioned),
        "300 dpi colour JPEG": manifest(folder, [_saved(row, ".jpg", "RGB", 1.5) for row in load.questioned]),
        "PDF": manifest(folder, [_saved(row, ".pdf", "1", 1) for row in load.questioned]),
    }
    labelled = folder / "labelled"
    labelled.mkdir()
    manifest(folder, load.references).rename(labelled / "references.csv")
    claims = [
        row
        | (
            {"truth": "genuine"}
            if index % 4
            else {"truth": "random", "writer": 1 + row["writer"] % (items // 20)}
        )
        for index, row in enumerate(load.questioned)
    ]
    manifest(folder, claims).rename(labelled / "questioned.csv")

    with cluster(1) as client:
        paraph.enrol(folder / "warm", labelled / "references.csv", client=client)
        enrolling = seconds(paraph.enrol, workspace, labelled / "references.csv", client=client)
        scanned = fresh(workspace)
        scanning = seconds(paraph.scan, scanned, tiffs, client=client)
        for kind, archive in others.items():
            ratio = seconds(paraph.scan, fresh(workspace), archive, client=client) / scanning
            yield f"`scan` of {kind}, against TIFF files", ratio, ""
        yield (
            "`report` against `scan`",
            f"{seconds(paraph.report, scanned, client=client) / scanning:.2f} times",
            "",
        )
        evaluating = seconds(paraph.evaluate, labelled, client=client)
        yield "`evaluate` against `enrol` and `scan`", evaluating / (enrolling + scanning), ""


def _saved(row, suffix, mode, scale):
    image, path = Image.open(row["path"]).convert(mode), row["path"].with_suffix(suffix)
    size = (round(image.width * scale), round(image.height * scale))
    image.resize(size, Image.Resampling.BILINEAR).save(path, dpi=(200 * scale,) * 2)
    return row | {"path": path}


def _cash_letter(folder, rows):
    day = datetime.date(2025, 1, 2)
    documents = [
        Document(
            Entries(account=str(row["writer"]), serial=str(n), amount=Decimal(n), date=day),
            row["path"].read_bytes(),
        )
        for n, row in enumerate(rows)
    ]
    (folder / "letter.x937").write_bytes(cash_letter(documents))
    return folder / "letter.x937"
