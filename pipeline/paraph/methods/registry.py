"""The methods by name. Each is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from paraph.errors import ParaphError

if TYPE_CHECKING:
    from paraph.methods.base import Method

DEFAULT_METHOD = "fused"
METHODS = {
    "fused": "paraph.methods.fused.method:Fused",
    "radon-svm": "paraph.methods.papers.radon_svm:RadonSvm",
    "dct-hmm": "paraph.methods.papers.dct_hmm:DctHmm",
    "gabor-svm": "paraph.methods.papers.gabor_svm:GaborSvm",
    "ring-hmm": "paraph.methods.papers.ring_hmm:RingHmm",
}


def make_method(name: str, parameters: Mapping[str, Any] | None = None) -> "Method":
    """The method called `name`, with any parameters that differ from its defaults."""
    if name not in METHODS:
        raise ParaphError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    kind: type[Method] = resolve_name(METHODS[name])
    known = [field.name for field in fields(kind)]
    if unknown := set(parameters or {}) - set(known):
        raise ParaphError(f"{name} has no parameter {unknown.pop()!r}. It has: {', '.join(known) or 'none'}.")
    return kind(**(parameters or {}))
