"""Ten times the writers and ten times the items: time for each, memory, and the scheduler's load."""

import random
import statistics
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import psutil
from benchmarks.verbs import command_seconds
from benchmarks.workload import cluster, fresh, manifest, seconds

import paraph
from paraph.synthetic.signatures import draw_signature

REFERENCES = 2
#: So many writers each have one more item in a later scan.
NIGHTLY = 1000
DECISIONS = 300
#: A tenth of the size, then all of it.
SHARES = (10, 1)


@dataclass
class Peaks:
    driver: int = 0
    worker: int = 0
    tasks: int = 0

    def __str__(self):
        return f"driver {self.driver / 1e6:,.0f} MB, worker {self.worker / 1e6:,.0f} MB, {self.tasks:,} tasks"


def rows(folder, options):
    generate(folder, options)
    yield from measure(folder, options)


def generate(folder, options):
    takes = range(REFERENCES + options.items // options.writers)
    with cluster(2) as client:
        for share in SHARES:
            _write(client, folder / f"references-{share}", options.writers // share, takes[:REFERENCES])
            _write(client, folder / f"archive-{share}", options.writers // share, takes[REFERENCES:])
        _write(client, folder / "night", min(NIGHTLY, options.writers // SHARES[0]), [len(takes)])


def measure(folder, options):
    each = {}
    for share in SHARES:
        writers, items = options.writers // share, options.items // share
        workspace, references, archive = (
            folder / f"{name}-{share}" for name in ("workspace", "references", "archive")
        )
        with cluster(2) as client:
            with _watched(client) as peaks:
                each["writer", share] = seconds(paraph.enrol, workspace, references, client=client) / writers
            yield (
                f"`enrol`, {writers:,} writers",
                f"{each['writer', share] * 1000:.1f} ms a writer; {peaks}",
                "under 1 GB",
            )
            with _watched(client) as peaks:
                first = seconds(paraph.scan, workspace, archive, client=client)
            each["item", share] = first / items
            yield f"`scan`, {items:,} items", f"{first / items * 1000:.2f} ms an item; {peaks}", "under 1 GB"
            again = seconds(paraph.scan, workspace, archive, client=client)
            yield f"`scan`, {items:,} items with nothing new", f"{again / first:.1%} of the first", "2%"
            rescoring = seconds(paraph.rescore, workspace, client=client)
            yield f"`rescore`, {items:,} items, against `scan`", first / rescoring, "10 times"
            night = folder / "night"
            nightly = seconds(paraph.scan, workspace, night, client=client) / len(list(night.iterdir()))
            yield (
                f"`scan` of new items, one a writer, after {items:,}",
                f"{nightly * 1000:.1f} ms an item",
                "",
            )
            if share == 1:
                yield from _one_image(workspace, archive, writers)
                yield from _without_a_cluster(workspace, folder)
                yield "The scheduler's time a task", f"{_seconds_a_task(client) * 1000:.1f} ms", ""
    for unit in ("writer", "item"):
        yield (
            f"Growth of the time for each {unit}",
            f"{each[unit, 1] / each[unit, 10] - 1:+.0%}",
            "at most 20%",
        )


def _without_a_cluster(workspace, folder):
    status = command_seconds("status", workspace)
    yield "`status`, as a command", f"{status:.1f} s", ""
    stored = paraph.read_verdicts(workspace)["item"].to_pylist()
    items = random.Random(0).sample(stored, min(DECISIONS, len(stored)))
    decisions = manifest(folder, [{"item": item, "decision": "genuine"} for item in items])
    for name, arguments in {
        "`history` of one item": ("history", workspace, "--item", items[0]),
        f"Recording {DECISIONS} decisions": ("feedback", fresh(workspace), decisions, "--record-only"),
    }.items():
        taken = command_seconds(*arguments, runs=1)  # a second time, the decisions would be known
        yield f"{name}, against `status`", f"{taken / status:.1f} times", "at most 2"


def _one_image(workspace, archive, writers):
    claims = [
        (archive / f"{writer}/{REFERENCES}.png", str(writer))
        for writer in range(0, writers, max(1, writers // 40))
    ]
    command = command_seconds("verify", workspace, claims[0][0], "--writer", claims[0][1])
    call = statistics.median(
        seconds(paraph.verify, workspace, image, writer=writer) for image, writer in claims
    )
    yield (
        f"`verify` among {writers:,} writers",
        f"{command:.2f} s as a command, {call * 1000:.0f} ms a call",
        "1.5 s, 30 ms",
    )
    call = statistics.median(seconds(paraph.identify, workspace, image) for image, _ in claims)
    right = sum(paraph.identify(workspace, image).candidates[0].writer == writer for image, writer in claims)
    yield (
        f"`identify` among {writers:,} writers",
        f"{call * 1000:.0f} ms a call; {right} of {len(claims)} right",
        "100 ms",
    )


def _seconds_a_task(client, tasks=2000):
    return seconds(lambda: client.gather(client.map(abs, range(tasks)))) / tasks


def _write(client, folder, writers, takes):
    def write(some):
        for writer in some:
            (folder / str(writer)).mkdir(parents=True)
            for take in takes:
                cv2.imwrite(str(folder / f"{writer}/{take}.png"), draw_signature(writer, take))

    client.gather(client.map(write, [range(writers)[start : start + 25] for start in range(0, writers, 25)]))


@contextmanager
def _watched(client):
    """The driver's memory includes the scheduler's, and a worker's its decoder's."""
    peaks, ended = Peaks(), threading.Event()
    workers = [psutil.Process(nanny.pid) for nanny in client.cluster.workers.values()]

    def watch():
        while not ended.wait(0.5):
            peaks.driver = max(peaks.driver, psutil.Process().memory_info().rss)
            peaks.tasks = max(peaks.tasks, len(client.cluster.scheduler.tasks))
            for worker in workers:
                peaks.worker = max(
                    peaks.worker, sum(p.memory_info().rss for p in (worker, *worker.children()))
                )

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
