"""The fsspec file system behind a URL, set up so that it shows what is really there."""

from functools import cache
from typing import Any
from urllib.parse import quote, unquote

import fsspec

_S3_OPTIONS = {"max_concurrency": 1, "config_kwargs": {"max_pool_connections": 64}}


def file_system(root: str) -> Any:
    """`root` is a URL up to its path, which may name a host or an account. Raises `ValueError`."""
    kind = fsspec.get_filesystem_class(root.partition("://")[0])
    options = kind._get_kwargs_from_urls(root)
    if kind.async_impl:  # A stale listing would hide what another process has just written.
        options |= {"use_listings_cache": False}
    if "s3" in kind.protocol:
        options |= _S3_OPTIONS
    return _azure(kind, options) if "abfs" in kind.protocol else kind(**options)


def as_web_page(files: Any) -> dict[str, Any]:
    """The options of a write after which a browser shows the object. Untyped, it would be downloaded."""
    kind = "text/html; charset=utf-8"
    by_protocol: dict[str, dict[str, Any]] = {
        "s3": {"ContentType": kind},
        "gs": {"content_type": kind},
        "abfs": {"content_settings": {"content_type": kind}},
    }
    return next((options for protocol, options in by_protocol.items() if protocol in files.protocol), {})


def _azure(kind: type, options: dict[str, Any]) -> Any:
    files = _with_plain_names(kind)(**options)
    # A connection string in the environment outranks the account that is asked for.
    if (wanted := options.get("account_name")) and (reached := files.service_client.account_name) != wanted:
        raise ValueError(f"the Azure connection string is for the account {reached}, not {wanted}")
    return files


@cache
def _with_plain_names(kind: Any) -> Any:
    """adlfs parses every path as a URL, and so would read `a#2.tif` as `a`."""

    class PlainNames(kind):  # type: ignore[misc]
        @classmethod
        def _strip_protocol(cls, path: str | list[str]) -> str | list[str]:
            if isinstance(path, list):
                return [str(cls._strip_protocol(one)) for one in path]
            return unquote(super()._strip_protocol(quote(path, safe=":/@")))

    return PlainNames
