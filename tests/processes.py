"""`dask scheduler` and `dask worker` as separate processes on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

from distributed import Client

from helpers import wait_until

DASK = str(Path(sys.executable).with_name("dask"))


class DaskProcesses:
    def __init__(self, folder, workers, env=None, worker_env=None):
        self._folder, self._count = folder, workers
        self._env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | (env or {})
        self._worker_env = worker_env or {}
        self._processes = []

    def __enter__(self):
        loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        file = self._folder / "scheduler/address.json"
        self.scheduler = self._start(
            "scheduler", ["scheduler", *loopback, "--port", "0", "--scheduler-file", file], {}
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        described = json.loads(file.read_text())
        self.address = described["address"]
        self.dashboard = f"http://127.0.0.1:{described['services']['dashboard']}"
        worker = ["worker", self.address, *loopback, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        self.workers = [self._start(f"worker-{n}", worker, self._worker_env) for n in range(self._count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(self._count, timeout=120)
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, name, arguments, env):
        (self._folder / name).mkdir(parents=True)
        with (self._folder / name / "log").open("w") as log:
            process = subprocess.Popen(
                [DASK, *arguments], cwd=self._folder / name, env=self._env | env, stderr=log
            )
        self._processes.append(process)
        return process
