"""A lease is a file that a run keeps renewing, so that others can tell whether it still lives."""

import json
import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from paraph.places import Place
from paraph.store.probes import check_workspace

LEASE_SECONDS = 120

logger = logging.getLogger(__name__)


@contextmanager
def lease(workspace: Place, run: str) -> Iterator[None]:
    place = _place(workspace, run)
    ended = threading.Event()
    process = psutil.Process()
    holder = {"host": _host(), "pid": process.pid, "born": process.create_time()}

    def renew() -> None:
        place.write(json.dumps(holder | {"expires": time.time() + LEASE_SECONDS}).encode())

    def keep_renewing() -> None:
        while not ended.wait(LEASE_SECONDS / 8):
            try:
                renew()
            except Exception as error:
                logger.warning("The run's lease could not be renewed: %s", error)

    check_workspace(place.parent)
    renew()
    renewer = threading.Thread(target=keep_renewing, name="paraph-lease", daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()
        release(workspace, run)


def release(workspace: Place, run: str) -> None:
    with suppress(Exception):  # a lease that is left behind runs out
        _place(workspace, run).delete()


def is_held(workspace: Place, run: str) -> bool:
    try:
        holder = json.loads(_place(workspace, run).read())
    except FileNotFoundError:
        return False
    if holder["host"] != _host():
        return bool(holder["expires"] > time.time())
    # On this host there is no need to wait for a dead process's lease to run out.
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(holder["pid"])
        return abs(process.create_time() - holder["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE
    return False


def holders(workspace: Place) -> list[str]:
    """The runs that live, even if the workspace's log cannot be read."""
    runs = (name.removesuffix(".json") for name in (workspace / "leases").files() if name.endswith(".json"))
    return [run for run in runs if is_held(workspace, run)]


def _place(workspace: Place, run: str) -> Place:
    return workspace / f"leases/{run}.json"


def _host() -> str:
    """What process numbers are unique within: containers may share a host name but not their processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
