"""Archive, workspace and reports on a real S3 server, with a scheduler and workers that run apart."""

import json
import shutil
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

import paraph
from helpers import command, outcomes, start, wait_until
from paraph.places import Place
from processes import DaskProcesses
from s3server import SECRET, S3Server


@pytest.fixture(scope="module")
def s3(tmp_path_factory, require):
    require(shutil.which("weed"), "SeaweedFS")
    with S3Server(tmp_path_factory.mktemp("s3")) as server, server.in_this_process():
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, s3):
    with DaskProcesses(tmp_path_factory.mktemp("cluster"), workers=2) as processes:
        yield processes


def upload(folder, url):
    place = Place.of(url)
    place.fs.put(f"{folder}/", place.path, recursive=True)
    return place


def by_name(report):
    return [(Path(item).parts[-2:], *rest) for item, *rest in outcomes(report)]


def test_everything_on_s3_through_an_outage(s3, cluster, references, questioned, unbroken, tmp_path):
    workspace, remote = Place.of(f"{s3.url}/workspace"), ("--scheduler", cluster.address)
    archive, report = upload(questioned, f"{s3.url}/archive"), f"{s3.url}/reports/first"
    command("enrol", workspace, upload(references, f"{s3.url}/references"), *remote)

    scan = start("scan", workspace, archive, "--report", report, "--log-format", "json", *remote)
    wait_until(lambda: any("-scan-" in name for name in (workspace / "scratch").files()))
    s3.stop()
    time.sleep(3)
    s3.start()
    _, log = scan.communicate()
    assert scan.returncode == 0, log
    assert by_name(report) == by_name(unbroken)
    assert any(json.loads(line).get("stage") == "extract-signatures" for line in log.splitlines())

    command("compact", workspace, *remote)
    archive.delete_folder()
    command("rescore", workspace, "--report", tmp_path / "local", *remote)
    assert by_name(tmp_path / "local") == by_name(unbroken)
    on_s3, on_disk = (paraph.open_features(place).sortby("item") for place in (workspace, unbroken.workspace))
    assert (on_s3.patches.values == on_disk.patches.values).all() and len(
        paraph.read_verdicts(workspace)
    ) == 40
    assert json.loads(command("status", workspace, "--verify", "--json", *remote).stdout)["damage"] == []
    for folder in (workspace, Place(report)):
        assert not any(SECRET.encode() in (folder / name).read() for name in folder.files())
    assert SECRET not in log

    with urlopen(f"{cluster.dashboard}/metrics") as metrics:
        assert 'task_prefix_name="extract-signatures"' in metrics.read().decode()


def test_a_worker_with_other_versions_is_refused_by_name(workspace, questioned, tmp_path):
    (tmp_path / "zarr-3.0.0.dist-info").mkdir()
    (tmp_path / "zarr-3.0.0.dist-info/METADATA").write_text("Name: zarr\nVersion: 3.0.0\n")
    with DaskProcesses(tmp_path / "cluster", workers=1, worker_env={"PYTHONPATH": str(tmp_path)}) as cluster:
        refused = command("scan", workspace, questioned, "--scheduler", cluster.address, check=False)
    assert "Worker tcp://127.0.0.1:" in refused.stderr and "zarr 3.0.0" in refused.stderr
