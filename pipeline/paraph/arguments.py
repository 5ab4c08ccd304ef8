"""What callers pass to a verb, as the types that it declares. What cannot be converted is named."""

import datetime
import inspect
import os
import reprlib
from collections.abc import Callable, Collection
from functools import cache, wraps
from types import UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from paraph.errors import ParaphError
from paraph.options import ClusterOptions

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

#: The verbs look into these themselves.
_AS_GIVEN = ("client", "image")
_EXACT_FLOATS = 2**53


def converting(verb: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Convert the verb's arguments. None stands for an argument's default."""
    signature, hints = inspect.signature(verb), get_type_hints(ClusterOptions) | get_type_hints(verb)
    optional = {name for name, one in signature.parameters.items() if one.default is not one.empty}

    def checked(name: str, value: Any) -> Any:
        if name in optional and value is None:
            return signature.parameters[name].default
        return value if name in _AS_GIVEN or name not in hints else converted(f"`{name}`", value, hints[name])

    @wraps(verb)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        signature.bind(*args, **kwargs)
        positional: Any = map(checked, signature.parameters, args)
        named: Any = {name: checked(name, value) for name, value in kwargs.items()}
        return verb(*positional, **named)

    return call


def converted(name: str, value: Any, hint: Any) -> Any:
    """Numbers become text and text numbers or dates, where `hint` asks for them."""
    plain = _plain(value)
    if (plain != plain) is not False:  # NaN, NaT or pandas' NA
        raise ParaphError(f"{name} is {value}. Give None for a value that is missing.")
    if isinstance(plain, _classes(hint)):
        return plain
    from pydantic import ValidationError  # it is slow to load, and most calls need none of it

    try:
        return _adapter(hint).validate_python(plain)
    except ValidationError as error:
        raise ParaphError(f"{name}: {error.errors()[0]['msg']}, not {reprlib.repr(value)}.") from None


def _plain(value: Any) -> Any:
    """Python's own types for what NumPy and pandas give, where a table's 1001 may have become 1001.0."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, datetime.datetime) and value == value:
        return value.date()
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_FLOATS
    return int(value) if is_whole else value


@cache
def _classes(hint: Any) -> tuple[type, ...]:
    """Those of which any instance fits `hint`."""
    choices = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kinds = (os.PathLike if get_origin(choice) is os.PathLike else choice for choice in choices)
    return tuple(kind for kind in kinds if isinstance(kind, type) and kind is not Any)


@cache
def _adapter(hint: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    # Text is a collection too, and "007" must not be taken for three writers.
    kind = list[str] if hint == Collection[str] else hint
    return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True))
