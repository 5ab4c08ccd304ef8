"""The commands in deploy/ run a nightly scan, with real processes and mutual TLS on loopback."""

import csv
import datetime
import io
import json
import re
import shutil
import socket
import ssl
import sys

import fsspec
import pytest
import yaml
from distributed import Client

import paraph
from paraph.places import Place
from paraph.synthetic.archives import write_signatures, writer_name

WRITERS = range(2)
MAKE_CERTIFICATES = "deploy/make-certificates.sh /run/paraph/tls"
# Slurm's commands, for a cluster of this one machine. The first job's workers retire as soon as they start.
SLURM = {
    "sbatch": """#!/bin/sh
        [ -e "$0.log" ] || sed -i -E 's/(--lifetime[a-z-]*)=[0-9]+m/\\1=1ms/g; s/stagger=1ms/stagger=0s/' "$1"
        setsid bash -c "$(cat "$1")" >>"$0.log" 2>&1 &
        echo $! >>"$0.jobs"; echo "Submitted batch job $!"
    """,
    "squeue": """#!/bin/sh
        for job in $(cat sbatch.jobs); do grep -qs "^State:.[^Z]" /proc/$job/status && echo $job; done; true
    """,
    "scancel": '#!/bin/bash\nkill -- "-$1"\nexit 0\n',
}


@pytest.fixture(scope="module")
def enrolled(tmp_path_factory):
    """A workspace, and an archive with one signature of each writer a day."""
    folder = tmp_path_factory.mktemp("enrolled")
    write_signatures(Place.of(folder / "references"), WRITERS, range(5))
    for days in 0, 1:  # Midnight may pass during the test.
        day = datetime.date.today() - datetime.timedelta(days)
        write_signatures(Place.of(folder / f"archive/{day}"), WRITERS, range(5, 6))
    dashboards = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    with Client(processes=False, n_workers=1, protocol="tcp", host="127.0.0.1", **dashboards) as client:
        paraph.enrol(folder / "workspace", folder / "references", client=client)
    return folder


@pytest.fixture
def places(rehearsal, enrolled):
    shutil.copytree(enrolled, rehearsal.folder, dirs_exist_ok=True)
    return {
        f"PARAPH_{name.upper()}": f"{rehearsal.folder}/{name}" for name in ("workspace", "archive", "reports")
    }


def assert_scanned(reports, files=None):
    files = files or fsspec.filesystem("file")
    [table] = files.glob(f"{reports}/**/results.csv")
    rows = list(csv.DictReader(io.StringIO(files.cat_file(table).decode("utf-8-sig"))))
    assert sorted(row["writer"] for row in rows if row["score"]) == [writer_name(n) for n in WRITERS]


def is_greeted(port, context):
    """Whether the scheduler starts Dask's handshake with this client."""
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=30) as plain:
            if context is None:
                plain.sendall(bytes(64))
                return b"pickle-protocol" in plain.recv(4096)
            with context.wrap_socket(plain) as secure:
                return b"pickle-protocol" in secure.recv(4096)
    except (ssl.SSLError, ConnectionError):
        return False


def test_only_the_clusters_certificate_is_let_in(rehearsal, kubernetes):
    for folder in "run/tls", "stranger":
        rehearsal.run(["deploy/make-certificates.sh", rehearsal.folder / folder])
    rehearsal.start(kubernetes["DaskCluster"]["spec"]["scheduler"]["spec"]["containers"][0]["args"])
    rehearsal.get("http://127.0.0.1:8787/health")

    def client(folder):
        context = ssl.create_default_context(cafile=rehearsal.folder / "run/tls/ca.crt")
        context.check_hostname = False
        if folder:
            context.load_cert_chain(*(rehearsal.folder / folder / name for name in ("tls.crt", "tls.key")))
        return context

    port = int(rehearsal.moved("8786"))
    assert is_greeted(port, client("run/tls"))
    assert not any(is_greeted(port, context) for context in (client("stranger"), client(None), None))


def test_kubernetes(rehearsal, kubernetes, places):
    cluster, job = kubernetes["DaskCluster"]["spec"], kubernetes["CronJob"]["spec"]["jobTemplate"]["spec"]
    [scheduler], [worker], [driver] = (
        pod["spec"]["containers"] for pod in (cluster["scheduler"], cluster["worker"], job["template"])
    )
    rehearsal.run(rehearsal.moved(MAKE_CERTIFICATES))
    rehearsal.start(scheduler["args"], {one["name"]: one["value"] for one in scheduler["env"]})
    rehearsal.start([word.replace("$(DASK_WORKER_NAME)", "pod-1") for word in worker["args"]])
    rehearsal.get(f"http://127.0.0.1:8787{scheduler['readinessProbe']['httpGet']['path']}")
    done = rehearsal.run(driver["args"], kubernetes["ConfigMap"]["data"])
    assert_scanned(places["PARAPH_REPORTS"])
    assert [json.loads(line) for line in done.stderr.splitlines()]

    # What Prometheus and the operator ask of the scheduler.
    assert "dask_scheduler_workers" in rehearsal.get("http://127.0.0.1:8787/metrics")
    assert "workers" in json.loads(rehearsal.get("http://127.0.0.1:8787/api/v1/adaptive_target"))
    retired = json.loads(rehearsal.get("http://127.0.0.1:8787/api/v1/retire_workers", b'{"n": 1}'))
    assert [(address[:6], one["name"]) for address, one in retired.items()] == [("tls://", "pod-1")]


def test_compose(rehearsal, enrolled, require):
    require(shutil.which("weed") and shutil.which("wget"), "SeaweedFS and wget")
    variables = {"PARAPH_S3_SECRET": "rehearsal", "PARAPH_WORKERS": "1"}
    text = re.sub(r"\$\{(\w+).*?\}", lambda found: variables[found[1]], rehearsal.read("compose.yaml"))
    services = yaml.safe_load(text)["services"]
    call = {name: (service["command"], service["environment"]) for name, service in services.items()}
    rehearsal.start(f"weed {services['s3']['command']}", services["s3"]["environment"])
    rehearsal.run(*call["certificates"])
    rehearsal.start(*call["scheduler"])
    rehearsal.start(*call["worker"])
    rehearsal.get("http://127.0.0.1:8333/healthz")
    rehearsal.run(services["s3"]["healthcheck"]["test"][1:], {"no_proxy": "127.0.0.1"})
    for _ in range(2):  # Every `up` runs it.
        rehearsal.run(*call["bucket"])

    env = services["driver"]["environment"]
    endpoint = {"endpoint_url": env["FSSPEC_S3_ENDPOINT_URL"], "use_listings_cache": False}
    with pytest.raises(PermissionError):
        fsspec.filesystem("s3", anon=True, **endpoint).ls("paraph")
    s3 = fsspec.filesystem(
        "s3", key=env["AWS_ACCESS_KEY_ID"], secret=env["AWS_SECRET_ACCESS_KEY"], **endpoint
    )
    s3.put(f"{enrolled}/", "paraph", recursive=True, batch_size=1)
    rehearsal.run(*call["driver"])
    assert_scanned(env["PARAPH_REPORTS"], s3)


def test_systemd(rehearsal, places):
    unit = rehearsal.read("systemd/paraph-scan.service")
    env = dict(re.findall(r"^Environment=((?:PARAPH|DASK)_\w+)=(.*)", unit, re.M))
    [prepare, scan] = re.findall(r"^ExecStart(?:Pre)?=(.*)", unit, re.M)
    rehearsal.run(prepare)
    rehearsal.run(f"{scan} --workers 1", env | {"PARAPH_ARCHIVE": places["PARAPH_ARCHIVE"]})
    assert_scanned(env["PARAPH_REPORTS"])


def test_slurm(rehearsal, places):
    for name, script in SLURM.items():
        (rehearsal.home / name).write_text(script)
        (rehearsal.home / name).chmod(0o700)
    options = ["--interface=lo", "--jobs=1", "--cores=2", f"--shared={rehearsal.folder}"]
    rehearsal.run(
        [
            sys.executable,
            "deploy/slurm/with_cluster.py",
            *options,
            "--",
            "run",
            "workflows/nightly-scan.toml",
        ],
        places | {"PATH": f"{rehearsal.home}:{rehearsal.env['PATH']}", "DASK_CONFIG": ""},
    )
    assert_scanned(places["PARAPH_REPORTS"])
    assert "Start worker at: " in (log := (rehearsal.home / "sbatch.log").read_text()) and "tcp://" not in log
    assert len((rehearsal.home / "sbatch.jobs").read_text().split()) == 2
    assert not list(rehearsal.folder.glob(".paraph-tls-*"))
