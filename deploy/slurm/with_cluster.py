"""Run one paraph command on Slurm jobs that start as it needs them, with mutual TLS.

python deploy/slurm/with_cluster.py --interface ib0 --jobs 20 -- run workflows/nightly-scan.toml
"""

import argparse
import getpass
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import dask
from dask_jobqueue import SLURMCluster
from distributed import Security

DEPLOY = Path(__file__).resolve().parents[1]
GIB_PER_CORE = 2
#: Workers retire this long before Slurm would kill their job, and new jobs take over.
MARGIN_MINUTES = 5
#: The run waits this long in Slurm's queue while it has no worker.
QUEUE_HOURS = 12
POLL_SECONDS = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--interface", required=True, help="the network that the nodes share, such as ib0")
    parser.add_argument("--partition")
    parser.add_argument("--account")
    parser.add_argument("--jobs", type=int, default=10, help="at most this many at once (%(default)s)")
    parser.add_argument("--cores", type=int, default=8, help="workers in each job (%(default)s)")
    parser.add_argument("--hours", type=int, default=2, help="each job's time limit (%(default)s)")
    parser.add_argument("--shared", default=Path.home(), help="a folder that all nodes see (your home)")
    parser.add_argument("command", nargs="+", help="paraph's arguments, after --")
    return parser.parse_args()


def require_tls(folder: str) -> None:
    """Make certificates, and have this process and all that it starts use them."""
    subprocess.run([DEPLOY / "make-certificates.sh", folder], check=True)
    os.environ["DASK_CONFIG"] = str(DEPLOY / "dask.yaml")
    os.environ["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = f"{folder}/ca.crt"
    for role in "SCHEDULER", "WORKER", "CLIENT":
        os.environ[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = f"{folder}/tls.crt"
        os.environ[f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY"] = f"{folder}/tls.key"
    dask.config.refresh(paths=[*dask.config.paths, os.environ["DASK_CONFIG"]])


def forget_ended_jobs(cluster: SLURMCluster) -> None:
    """Dask counts a job of several workers as running for ever, and so would never replace it."""
    jobs = {name: job.job_id for name, job in list(cluster.workers.items())}
    line = ["squeue", "--noheader", "--format=%A", f"--user={getpass.getuser()}"]
    queue = subprocess.run(line, stdout=subprocess.PIPE, text=True, check=False)
    ended = [name for name, job in jobs.items() if job not in queue.stdout.split()]
    if ended and queue.returncode == 0:
        cluster.sync(cluster.scale_down, ended)


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix=".paraph-tls-", dir=Path(arguments.shared).resolve()) as folder:
        require_tls(folder)
        with SLURMCluster(
            job_name="paraph",
            queue=arguments.partition,
            account=arguments.account,
            cores=arguments.cores,
            processes=arguments.cores,
            memory=f"{GIB_PER_CORE * arguments.cores}GiB",
            walltime=f"{arguments.hours}:00:00",
            interface=arguments.interface,
            security=Security(),
            # Dashboards have no login, so they stay on loopback.
            scheduler_options={"dashboard_address": "127.0.0.1:8787"},
            worker_extra_args=[
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
                f"--lifetime={60 * arguments.hours - MARGIN_MINUTES}m",
                "--lifetime-stagger=2m",
            ],
        ) as cluster:
            cluster.adapt(minimum_jobs=1, maximum_jobs=arguments.jobs)
            paraph = Path(sys.executable).with_name("paraph")
            os.environ.setdefault("PARAPH_WORKER_SECONDS", str(QUEUE_HOURS * 3600))
            command = [paraph, *arguments.command, "--scheduler", cluster.scheduler_address]
            with subprocess.Popen(command) as run:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        return run.wait(POLL_SECONDS)
                    forget_ended_jobs(cluster)


if __name__ == "__main__":
    sys.exit(main())
