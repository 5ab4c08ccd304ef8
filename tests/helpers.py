"""What the tests of whole runs share."""

import csv
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

from paraph.places import Place
from paraph.synthetic.signatures import draw_signature

PARAPH = str(Path(sys.executable).with_name("paraph"))
#: A budget at which every genuine synthetic signature passes, so that tests of other rules can count on it.
LENIENT = 0.01


def results(report, name="results.csv"):
    """A report's rows by item. `report` is a folder, or a summary that names one."""
    text = (Place.of(getattr(report, "report", report)) / name).read().decode()
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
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
    assert subprocess.run(list(map(str, line)), check=False).returncode == -signal.SIGKILL
