"""Keeps several requests in flight, so that their latency is paid once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_REQUESTS_AHEAD = 16
_BYTES_AHEAD = 64 << 20


def prefetched(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], size: Callable[[Job], int] = lambda _: 0
) -> Iterator[Outcome]:
    """`map(work, jobs)`, with threads running ahead of the caller by a bounded count and `size` in bytes."""
    waiting: deque[tuple[Future[Outcome], int]] = deque()
    pool = ThreadPoolExecutor(_REQUESTS_AHEAD, thread_name_prefix="paraph-read")
    try:
        for job in jobs:
            waiting.append((pool.submit(work, job), size(job)))
            while len(waiting) > _REQUESTS_AHEAD or sum(held for _, held in waiting) > _BYTES_AHEAD:
                yield waiting.popleft()[0].result()
        while waiting:
            yield waiting.popleft()[0].result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
