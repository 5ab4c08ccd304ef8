"""Riding out an outage of object storage."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential_jitter

OUTAGE_SECONDS = 300

# By name, so that no storage client has to be installed or imported.
_OUTAGES = {
    "ChecksumError",
    "ClientConnectionError",
    "ClientPayloadError",
    "ConnectionError",
    "HTTPClientError",
    "IncompleteReadError",
    "ServiceRequestError",
    "ServiceResponseError",
    "TimeoutError",
    "TransportError",
}
_BUSY = {408, 429, 500, 502, 503, 504}
#: S3's requests to try again that come under another status.
_TRY_AGAIN = ("ConditionalRequestConflict", "InternalError", "RequestTimeout", "SlowDown")

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

logger = logging.getLogger(__name__)


def http_status(error: BaseException | None) -> int | None:
    """The status of the answer behind an error. Each storage client keeps it in a place of its own."""
    if error is None:
        return None
    if isinstance(response := getattr(error, "response", None), dict):
        return int(response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)) or None
    statuses = (getattr(error, name, None) for name in ("status_code", "status", "code"))
    return next((one for one in statuses if isinstance(one, int)), None) or http_status(error.__cause__)


def is_outage(error: BaseException | None) -> bool:
    """Whether the server could not answer, as opposed to answering no."""
    if error is None:
        return False
    kinds = {kind.__name__ for kind in type(error).__mro__}
    is_busy = "ClientError" in kinds and any(f"({code})" in str(error) for code in _TRY_AGAIN)
    return is_busy or http_status(error) in _BUSY or bool(kinds & _OUTAGES) or is_outage(error.__cause__)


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
