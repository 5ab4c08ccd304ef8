"""Waiting for tasks. On a cluster without workers, Dask would wait for ever and in silence."""

import logging
import os
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, Future

from paraph.errors import ParaphError

_WORKER_SECONDS = 900
_SECONDS_BETWEEN_LOOKS = 60

logger = logging.getLogger(__name__)


def next_finished(client: Client, finished: SimpleQueue[Future[Any]]) -> Future[Any]:
    """Wait for as long as there are workers, or new ones may be expected."""
    limit = max(1, int(os.environ.get("PARAPH_WORKER_SECONDS", _WORKER_SECONDS)))
    interval, waited = min(limit, _SECONDS_BETWEEN_LOOKS), 0
    while waited < limit:
        with suppress(Empty):
            return finished.get(timeout=interval)
        if waited := 0 if client.nthreads() else waited + interval:
            logger.warning("The cluster has no workers. The run has waited %d of %d seconds.", waited, limit)
    raise ParaphError(
        f"The cluster has had no workers for {limit} seconds. Start some, and run the same command again."
    )
