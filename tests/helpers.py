"""What the tests of whole runs share."""

import csv
import io
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from PIL import Image

from paraph.places import Place
from paraph.store.store import Store
from paraph.synthetic.signatures import draw_signature

PARAPH = str(Path(sys.executable).with_name("paraph"))
#: A budget at which every genuine synthetic signature passes, so that tests of other rules can count on it.
LENIENT = 0.01


def results(report, name="results.csv"):
    """A report's rows by item. `report` is a folder, or a summary that names one."""
    rows = table(report, name)
    assert len({row["item"] for row in rows}) == len(rows)
    return {row["item"]: row for row in rows}


def verdicts(report):
    return {item: row["verdict"] for item, row in results(report).items()}


def outcomes(*reports):
    """What must not depend on how the work was done. An item that two reports hold appears twice."""
    columns = ("item", "writer", "verdict", "score", "x0", "y0", "x1", "y1", "copy_of")
    return sorted(
        tuple(row[name] for name in columns) for report in reports for row in results(report).values()
    )


def manifest(path, rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", newline="", encoding="utf-8") as file:
        out = csv.DictWriter(file, names)
        out.writeheader()
        out.writerows(rows)
    return path


def signature(folder, writer, take):
    """A synthetic signature in a file whose name says nothing."""
    path = folder / f"{writer * 7919 + take}.png"
    if not path.exists():
        Image.fromarray(draw_signature(writer, take)).save(path)
    return path


def command(*arguments, env=None, check=True):
    done = subprocess.run(
        [PARAPH, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == check, done.stderr
    return done


def start(*arguments, env=None):
    return subprocess.Popen(
        [PARAPH, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
    )


def wait_until(happened, seconds=120):
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def die_at(moment, client, *arguments):
    script = Path(__file__).with_name("dying.py")
    line = [sys.executable, script, moment, *arguments, "--scheduler", client.scheduler.address]
    died = subprocess.run(list(map(str, line)), capture_output=True, text=True, check=False)
    assert died.returncode == -signal.SIGKILL, died.stderr
    return died.stderr


def format_1(folder):
    """Unpack the workspace that the first release made."""
    with zipfile.ZipFile(Path(__file__).parent / "store/format-1.zip") as stored:
        stored.extractall(folder)
    return folder


def opened(workspace):
    return Store.open(Place.of(workspace))


def table(report, name):
    text = (Place.of(getattr(report, "report", report)) / name).read().decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))


def copy_of(path, turn):
    original, copy = Image.open(path), path.with_name(f"{turn}-{path.name}")
    scaled = original.resize(
        (int(original.width * 0.9), int(original.height * 0.9)), Image.Resampling.LANCZOS
    )
    scaled.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255).save(copy)
    return copy
