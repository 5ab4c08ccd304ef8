"""Keeps several requests in flight, so that their latency is paid once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Request = TypeVar("Request")
Answer = TypeVar("Answer")

_REQUESTS_AHEAD = 16
_BYTES_AHEAD = 64 << 20


def prefetched(
    work: Callable[[Request], Answer],
    requests: Iterable[Request],
    size: Callable[[Request], int] = lambda _: 0,
) -> Iterator[Answer]:
    """`map(work, requests)`, with threads running ahead by a bounded count and `size` in bytes."""
    waiting: deque[tuple[Future[Answer], int]] = deque()
    pool = ThreadPoolExecutor(_REQUESTS_AHEAD, thread_name_prefix="paraph-read")
    try:
        for request in requests:
            waiting.append((pool.submit(work, request), size(request)))
            while len(waiting) > _REQUESTS_AHEAD or sum(held for _, held in waiting) > _BYTES_AHEAD:
                yield waiting.popleft()[0].result()
        while waiting:
            yield waiting.popleft()[0].result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
