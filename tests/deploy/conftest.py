import os
import re
import shlex
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml

from s3server import free_ports

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
PORTS = ("8786", "8787", "8333", "9333", "8080", "8888")


class Rehearsal:
    """Runs what deploy/ contains, with its hosts moved to loopback and its paths into one folder."""

    def __init__(self, folder):
        self.folder, self.home, self._processes = folder, folder / "opt", []
        self._moves = {
            "/opt/paraph/.venv/bin": str(BIN),
            "/opt/paraph": str(self.home),
            "/run/paraph": f"{folder}/run",
            "/var/lib/paraph": str(folder),
            "s3://YOUR_BUCKET": str(folder),
            "-dir=/data": f"-dir={folder}",
            "0.0.0.0": "127.0.0.1",
            **dict.fromkeys(("//scheduler:", "//paraph-scheduler:", "//s3:"), "//127.0.0.1:"),
            **dict(zip(PORTS, map(str, free_ports(len(PORTS))), strict=True)),
        }
        shutil.copytree(ROOT / "deploy", self.home / "deploy", ignore=shutil.ignore_patterns(".env"))
        shutil.copytree(ROOT / "workflows", self.home / "workflows")
        (self.home / "deploy/dask.yaml").write_text(self.read("dask.yaml"))
        [config] = re.findall(r"DASK_CONFIG=(\S+)", self.read("Dockerfile"))
        self.env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "DASK_CONFIG": config}

    def moved(self, text):
        return re.sub("|".join(map(re.escape, self._moves)), lambda found: self._moves[found[0]], text)

    def read(self, name):
        return self.moved((ROOT / "deploy" / name).read_text())

    def start(self, command, env=None):
        with (self.folder / f"{len(self._processes)}.log").open("w") as log:
            self._processes.append(subprocess.Popen(**self._call(command, env), stdout=log, stderr=log))

    def run(self, command, env=None, check=True):
        done = subprocess.run(**self._call(command, env), capture_output=True, text=True, timeout=240)
        assert not (check and done.returncode), done.stderr
        return done

    def get(self, url, body=None, wanted=""):
        """The answer of a server that is starting, once it holds `wanted`."""
        direct, deadline = (
            urllib.request.build_opener(urllib.request.ProxyHandler({})),
            time.monotonic() + 120,
        )
        while time.monotonic() < deadline and all(process.poll() is None for process in self._processes):
            with suppress(OSError), direct.open(self.moved(url), body, timeout=30) as answer:
                if wanted in (text := answer.read().decode()):
                    return text
            time.sleep(0.2)
        pytest.fail("\n".join(log.read_text()[-2000:] for log in self.folder.glob("*.log")))

    def stop(self):
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                for child in children:
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            process.wait()

    def _call(self, command, env):
        arguments = shlex.split(command) if isinstance(command, str) else command
        return {"args": arguments, "env": self.env | (env or {}), "cwd": self.home}


@pytest.fixture
def rehearsal(tmp_path, require):
    require(shutil.which("openssl"), "OpenSSL")
    rehearsal = Rehearsal(tmp_path)
    yield rehearsal
    rehearsal.stop()


@pytest.fixture
def kubernetes(rehearsal):
    """The resources that the kustomization names, by kind."""
    names = yaml.safe_load(rehearsal.read("kubernetes/kustomization.yaml"))["resources"]
    return {
        one["kind"]: one for name in names for one in yaml.safe_load_all(rehearsal.read(f"kubernetes/{name}"))
    }
