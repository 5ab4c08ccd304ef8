"""Real processes die. Afterwards the results equal an unbroken run's, with no item lost or doubled."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import paraph
from helpers import PARAPH, command, die_at, manifest, outcomes, results, signature, start, wait_until
from paraph.places import Place
from paraph.store.store import Store
from paraph.store.tables import MODELS, REFERENCES, SIGNATURES
from processes import DaskProcesses

# Stands in for a decoder's bug: Pillow aborts on one marked file, and spins in C on another.
POISON = """
import ctypes, os, sys
if "paraph.runtime.decoder" in sys.orig_argv:
    from PIL import ImageFile
    load = ImageFile.ImageFile.load
    def poisoned(image):
        if image.size == (101, 101):
            ctypes.string_at(0)
        if image.size == (102, 102):
            ctypes.PyDLL(None).sleep(1000)
        return load(image)
    ImageFile.ImageFile.load = poisoned
"""


def finished_reports(workspace):
    return [summary.parent for summary in workspace.glob("reports/*-scan-*/summary.json")]


def rows_in(workspace, table):
    return len(Store.open(Place.of(workspace)).read(table))


def has_begun(workspace, stage):
    return lambda: any((workspace / "segments" / stage).glob("*-scan-*/*.parquet"))


def test_a_scan_killed_at_every_commit(workspace, questioned, unbroken, client):
    # Each attempt first closes the one before, begins, and then gets one step further: extraction, verdicts,
    # the pending report, the summary and the end.
    for moment in (2, 4, 4, 4, 5):
        die_at(moment, client, "scan", workspace, questioned)
    paraph.scan(workspace, questioned, client=client)
    assert outcomes(*finished_reports(workspace)) == outcomes(unbroken)
    assert rows_in(workspace, SIGNATURES) == 40
    states = [run.state for run in paraph.status(workspace).runs[1:]]
    assert states == ["interrupted"] * 4 + ["finished"] * 2


def test_an_enrolment_killed_on_the_way(tmp_path, references, questioned, unbroken, client):
    workspace = tmp_path / "workspace"
    for moment in (4, 6, 7):
        die_at(moment, client, "enrol", workspace, references)
    paraph.enrol(workspace, references, client=client)
    assert (rows_in(workspace, REFERENCES), rows_in(workspace, MODELS)) == (20, 4)
    assert outcomes(paraph.scan(workspace, questioned, client=client)) == outcomes(unbroken)


def test_a_rescoring_killed_before_its_summary_changes_nothing(scanned, unbroken, client):
    die_at(3, client, "rescore", scanned, "--budget", 50)
    assert outcomes(paraph.report(scanned, client=client)) == outcomes(unbroken)


def test_a_killed_worker_and_a_killed_scheduler(workspace, questioned, unbroken, tmp_path):
    other = shutil.copytree(workspace, tmp_path / "other")
    with DaskProcesses(tmp_path / "cluster", workers=2) as cluster:
        scan = start("scan", workspace, questioned, "--scheduler", cluster.address)
        wait_until(has_begun(workspace, "signatures"))
        cluster.workers[0].kill()
        assert scan.wait() == 0, scan.stderr.read()
        assert outcomes(*finished_reports(workspace)) == outcomes(unbroken)

        scan = start("scan", other, questioned, "--scheduler", cluster.address)
        wait_until(has_begun(other, "signatures"))
        cluster.scheduler.kill()
        _, log = scan.communicate()
    assert scan.returncode == 1 and "scheduler was lost" in log and "Traceback" not in log
    command("scan", other, questioned, "--workers", 1)
    assert outcomes(*finished_reports(other)) == outcomes(unbroken)


@contextmanager
def small_disk(folder, require):
    folder.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=False)
    require(mounted.returncode == 0, "the right to mount a file system")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk(enrolled, questioned, unbroken, client, tmp_path, require):
    with small_disk(tmp_path / "disk", require) as disk:
        workspace = shutil.copytree(enrolled, disk / "workspace")
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 200_000))
        failed = command("scan", workspace, questioned, "--scheduler", client.scheduler.address, check=False)
        assert "No space left on device" in failed.stderr
        (disk / "ballast").unlink()
        assert outcomes(paraph.scan(workspace, questioned, client=client)) == outcomes(unbroken)


def test_an_image_that_crashes_or_hangs_its_decoder_costs_only_itself(workspace, archive, unbroken, tmp_path):
    from PIL import Image

    (tmp_path / "sitecustomize.py").write_text(POISON)
    for name, size in [("crash", 101), ("hang", 102)]:
        Image.new("L", (size, size)).save(archive / f"writer-01/{name}.tif")
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "PARAPH_DECODE_SECONDS": "3"}
    command("scan", workspace, archive, "--report", tmp_path / "report", "--workers", 1, env=env)
    rows = {Path(item).relative_to(archive): row for item, row in results(tmp_path / "report").items()}
    assert rows.pop(Path("writer-01/crash.tif"))["detail"] == "The image crashes its decoder."
    assert rows.pop(Path("writer-01/hang.tif"))["detail"] == "The image hangs its decoder."
    assert sorted(row["score"] for row in rows.values()) == sorted(row[3] for row in outcomes(unbroken))


def at_once(client, *commands):
    running = [start(*line, "--scheduler", client.scheduler.address) for line in commands]
    for process in running:
        _, log = process.communicate()
        assert process.returncode == 0, log


def test_overlapping_scans_and_compaction_report_each_item_once(workspace, questioned, unbroken, client):
    rows = [{"path": path, "writer": "writer-02"} for path in (questioned / "writer-02").iterdir()]
    night = manifest(workspace.parent / "night.csv", rows)
    back_scan = ("scan", workspace, questioned)
    at_once(client, back_scan, back_scan, ("scan", workspace, night), ("compact", workspace))
    assert len(finished_reports(workspace)) == 3
    assert outcomes(*finished_reports(workspace)) == outcomes(unbroken)


def test_overlapping_enrolments_and_a_scan(workspace, questioned, unbroken, client, tmp_path):
    lists = [
        manifest(tmp_path / f"{n}.csv", [{"path": signature(tmp_path, n, t), "writer": n} for t in range(3)])
        for n in (5, 6)
    ]
    at_once(client, *(("enrol", workspace, listed) for listed in lists), ("scan", workspace, questioned))
    status = paraph.status(workspace)
    assert (status.writers, status.model_version) == (6, 3)
    assert outcomes(*finished_reports(workspace)) == outcomes(unbroken)


def test_ctrl_c_ends_a_run_and_its_workers_with_one_line(workspace, questioned):
    line = [PARAPH, "scan", workspace, questioned, "--workers", "1", "--dashboard", "127.0.0.1:0"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores it
    scan = subprocess.Popen(line, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heeding)
    wait_until(lambda: any(workspace.glob("scratch/*/*")))
    os.killpg(scan.pid, signal.SIGINT)
    _, log = scan.communicate()
    assert scan.returncode == 130 and "Interrupted" in log and "Traceback" not in log
    assert paraph.status(workspace).runs[-1].state == "interrupted"
