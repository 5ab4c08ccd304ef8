"""Waiting for tasks. On a cluster without workers, Dask would wait for ever and in silence."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from distributed import Client, Future

from paraph.errors import ParaphError

_WORKER_SECONDS = 900
_SECONDS_BETWEEN_LOOKS = 60

Value = TypeVar("Value")

logger = logging.getLogger(__name__)


def next_finished(client: Client, finished: SimpleQueue[Future[Any]]) -> Future[Any]:
    return _while_there_are_workers(client, lambda seconds: finished.get(timeout=seconds))


def result_of(client: Client, future: Future[Value]) -> Value:
    """Even a finished task may need a worker again, if its own left with the result."""

    def result(seconds: int) -> Value:
        try:
            return future.result(seconds)
        except TimeoutError:
            if future.status == "error":  # the task's own
                raise
            raise Empty from None

    return _while_there_are_workers(client, result)


def _while_there_are_workers(client: Client, wait: Callable[[int], Value]) -> Value:
    """`wait` raises `Empty` after so many seconds. New workers get some time to arrive."""
    limit = max(1, int(os.environ.get("PARAPH_WORKER_SECONDS", _WORKER_SECONDS)))
    interval, waited = min(limit, _SECONDS_BETWEEN_LOOKS), 0
    while waited < limit:
        with suppress(Empty):
            return wait(interval)
        if waited := 0 if client.nthreads() else waited + interval:
            logger.warning("The cluster has no workers. The run has waited %d of %d seconds.", waited, limit)
    raise ParaphError(
        f"The cluster has had no workers for {limit} seconds. Start some, and run the same command again."
    )
