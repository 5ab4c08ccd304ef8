"""A Dask cluster to work on: the caller's, a running one, or a local one for the length of a command."""

import logging
import os
import signal
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.metadata import version
from multiprocessing import resource_tracker
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakSet

import dask
from distributed import Client, LocalCluster, performance_report
from distributed.utils import silence_logging_cmgr
from distributed.versions import VersionMismatchWarning

from paraph.errors import ParaphError
from paraph.options import ClusterOptions
from paraph.places import Place
from paraph.runtime.deadlock import prevent_deadlock
from paraph.runtime.waiting import result_of

#: Scores and stored files depend on these, and Dask's own check leaves most of them out.
_PACKAGES = (
    "paraph",
    "dask",
    "distributed",
    "hmmlearn",
    "numba",
    "numpy",
    "onnxruntime",
    "opencv-python-headless",
    "pillow",
    "pyarrow",
    "scikit-image",
    "scikit-learn",
    "zarr",
)
_DASHBOARD = "127.0.0.1:8787"

logger = logging.getLogger(__name__)
_our_clients: WeakSet[Client] = WeakSet()


def is_ours(client: Client) -> bool:
    """A client that the caller lent does other work too, so neither its process nor its workers are tuned."""
    return client in _our_clients


@cache
def package_versions() -> dict[str, str]:
    return {package: version(package) for package in _PACKAGES}


def check_versions(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    if differences := [
        f"{p} {theirs.get(p)} (the driver has {v})" for p, v in ours.items() if theirs.get(p) != v
    ]:
        raise ParaphError(
            f"Worker {worker} has {', '.join(differences)}. Install the same versions everywhere."
        )


@contextmanager
def connect(options: ClusterOptions) -> Iterator[Client]:
    if unknown := set(options) - set(ClusterOptions.__annotations__):
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    with ExitStack() as stack:
        client = options.get("client") or stack.enter_context(_new_client(options))
        _check_workers(client)
        if is_ours(client):
            client.run(prevent_deadlock, on_error="ignore")
        if saved := options.get("performance_report"):
            stack.enter_context(_recording(client, Place.of(saved)))
        yield client


@contextmanager
def in_this_process() -> Iterator[Client]:
    """One worker on a thread, with no child process, for a verb that seldom needs any."""
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        memory_limit=0,
        silence_logs=_dask_log_level(),
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@contextmanager
def _new_client(options: ClusterOptions) -> Iterator[Client]:
    prevent_deadlock()
    with silence_logging_cmgr(_dask_log_level()), ExitStack() as stack:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Port .* is already in use")
            warnings.filterwarnings("ignore", category=VersionMismatchWarning)
            if not (address := options.get("scheduler")):
                with _holding_interrupts():
                    address = stack.enter_context(_local_cluster(options))
            try:
                client = stack.enter_context(Client(address, set_as_default=False))
            except (OSError, RuntimeError, ValueError) as error:
                raise ParaphError(
                    f"Cannot reach the scheduler at {address}: {error}{_missing_certificates()}"
                ) from error
        _our_clients.add(client)
        logger.info("Dashboard: %s", client.dashboard_link)
        yield client


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Those started here stay deaf, and the driver ends them."""
    resource_tracker.ensure_running()  # starting it later would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _local_cluster(options: ClusterOptions) -> LocalCluster:
    workers = options.get("workers")
    if workers is not None and workers < 1:
        raise ParaphError("A cluster needs at least one worker.")
    try:
        return LocalCluster(
            n_workers=workers or dask.system.CPU_COUNT,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=options.get("dashboard") or _DASHBOARD,
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=_dask_log_level(),
        )
    except RuntimeError as error:
        raise ParaphError(f"{error}{_missing_certificates()}") from error


def _dask_log_level() -> int:
    """Dask logs tracebacks of faults that paraph either rides out or names itself."""
    return logging.WARNING if os.environ.get("PARAPH_DEBUG") else logging.CRITICAL


def _missing_certificates() -> str:
    """Python's TLS errors do not name the file."""
    tls = dask.config.get("distributed.comm.tls")
    files = [
        tls["ca-file"],
        *(file for role in ("scheduler", "worker", "client") for file in tls[role].values()),
    ]
    missing = sorted({file for file in files if file and not os.access(file, os.R_OK)})
    return f". These TLS files cannot be read: {', '.join(missing)}" if missing else ""


def _check_workers(client: Client) -> None:
    if not client.nthreads():
        logger.info("Waiting for a worker to join the cluster.")
        # A waiting task is what makes an adaptive cluster start one.
        result_of(client, client.submit(int, key=f"await-workers-{client.id}"))

    def installed(packages: tuple[str, ...]) -> dict[str, str]:  # sent by value: a worker may lack paraph
        from importlib.metadata import distributions

        names = {package: next(iter(distributions(name=package)), None) for package in packages}
        return {package: found.version if found else "missing" for package, found in names.items()}

    for worker, theirs in client.run(installed, _PACKAGES, on_error="ignore").items():
        check_versions(worker, theirs, package_versions())


@contextmanager
def _recording(client: Client, place: Place) -> Iterator[None]:
    with TemporaryDirectory() as folder, client.as_current():
        page = Path(folder) / "performance.html"
        with performance_report(str(page), mode="inline"):
            yield
        place.write(page.read_bytes())
