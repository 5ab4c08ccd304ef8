"""Riding out an outage of object storage."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential_jitter

OUTAGE_SECONDS = 300

# By name, so that no storage client has to be installed or imported.
_OUTAGES = {
    "ClientConnectionError",
    "ClientPayloadError",
    "ConnectionError",
    "HTTPClientError",
    "IncompleteReadError",
    "ServiceRequestError",
    "ServiceResponseError",
    "TimeoutError",
}
_BUSY = ("InternalError", "ServiceUnavailable", "SlowDown")

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

logger = logging.getLogger(__name__)


def is_outage(error: BaseException | None) -> bool:
    """Whether the server could not answer, as opposed to answering no."""
    if error is None:
        return False
    kinds = {kind.__name__ for kind in type(error).__mro__}
    busy = "ClientError" in kinds and any(code in str(error) for code in _BUSY)
    return busy or bool(kinds & _OUTAGES) or is_outage(error.__cause__)


def retried(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Call `function` again for as long as an outage may be expected to last."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        retrying = Retrying(
            retry=retry_if_exception(is_outage),
            stop=stop_after_delay(OUTAGE_SECONDS),
            wait=wait_exponential_jitter(max=10),
            before_sleep=lambda _: logger.warning("Storage does not answer; trying again."),
            reraise=True,
        )
        return retrying(function, *args, **kwargs)

    return call
