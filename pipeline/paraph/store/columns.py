"""Records as Arrow columns, and back. A record within a record adds its own fields as columns."""

import dataclasses
import datetime
import inspect
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import islice
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.compute as pc

from paraph.types import Box

Record = TypeVar("Record")

_ARROW_TYPES: dict[Any, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bytes: pa.binary(),
    Decimal: pa.decimal128(20, 2),
    datetime.date: pa.date32(),
    Box: pa.list_(pa.int64()),
    dict[str, str]: pa.map_(pa.string(), pa.string()),
}


class _Column(NamedTuple):
    #: The attributes that lead to it, with dots between them.
    path: str
    hint: Any
    default: Any


@cache
def schema_of(kind: Any) -> pa.Schema:
    return pa.schema((name, _arrow_type(column.hint)) for name, column in _columns(kind).items())


def to_columns(kind: Any, rows: Sequence[Any]) -> pa.Table:
    arrays = [
        _array(column.hint, list(map(attrgetter(column.path), rows))) for column in _columns(kind).values()
    ]
    return pa.table(arrays, schema=schema_of(kind))


def to_rows(kind: type[Record], table: pa.Table) -> list[Record]:
    hints = _hints(cast(Any, kind))
    columns = [
        to_rows(hint, table) if _is_record(hint) else _values(hint, table[name])
        for name, hint in hints.items()
    ]
    if not _is_keyword_only(cast(Any, kind)):
        return list(map(kind, *columns))
    return [kind(**dict(zip(hints, row, strict=True))) for row in zip(*columns, strict=True)]


def with_columns(kind: Any, table: pa.Table, **columns: Any) -> pa.Table:
    """`table` in the shape of `kind`: with these columns or constants set, and defaults for any it lacks."""
    present = set(table.column_names) - set(columns)

    def column(name: str) -> Any:
        if name in present:
            return table[name]
        value = columns.get(name, _columns(kind)[name].default)
        is_column = isinstance(value, pa.Array | pa.ChunkedArray | list)
        return value if is_column else constant_column(kind, name, value, len(table))

    return pa.table(list(map(column, _columns(kind))), schema=schema_of(kind))


def constant_column(kind: Any, name: str, value: Any, length: int) -> pa.Array:
    # Arrow cannot repeat a list or a map no times.
    return pa.repeat(pa.scalar(value, schema_of(kind).field(name).type), max(length, 1))[:length]


def default_of(kind: Any, name: str) -> Any:
    return _columns(kind)[name].default


@cache
def _hints(kind: Any) -> dict[str, Any]:
    """Each field's type, less the None that any column can hold."""
    hints = get_type_hints(kind)
    for name, hint in hints.items():
        if isinstance(hint, UnionType):
            (hints[name],) = set(get_args(hint)) - {NoneType}
    return hints


@cache
def _columns(kind: Any) -> dict[str, _Column]:
    columns: dict[str, _Column] = {}
    parameters = inspect.signature(kind).parameters
    for name, hint in _hints(kind).items():
        if _is_record(hint):
            own = {key: one._replace(path=f"{name}.{one.path}") for key, one in _columns(hint).items()}
        else:
            own = {name: _Column(name, hint, parameters[name].default)}
        if twice := own.keys() & columns.keys():
            raise TypeError(f"{kind.__name__} has two columns called {twice.pop()}")
        columns |= own
    return columns


@cache
def _is_record(hint: Any) -> bool:
    return hint not in _ARROW_TYPES and (dataclasses.is_dataclass(hint) or hasattr(hint, "_fields"))


@cache
def _is_keyword_only(kind: Any) -> bool:
    return any(one.kind == one.KEYWORD_ONLY for one in inspect.signature(kind).parameters.values())


@cache
def _element(hint: Any) -> Any:
    """Of a `tuple[element, ...]`, or else None."""
    return get_args(hint)[0] if get_origin(hint) is tuple else None


@cache
def _arrow_type(hint: Any) -> pa.DataType:
    if element := _element(hint):
        return pa.list_(pa.struct(schema_of(element)) if _is_record(element) else _ARROW_TYPES[element])
    return _ARROW_TYPES[hint]


def _array(hint: Any, values: list[Any]) -> pa.Array:
    if _is_record(_element(hint)):
        values = [list(map(dataclasses.asdict, records)) for records in values]
    return pa.array(values, _arrow_type(hint))


def _values(hint: Any, column: pa.ChunkedArray) -> list[Any]:
    if column.null_count == len(column):
        return [None] * len(column)
    if _is_record(element := _element(hint)):
        flat = pc.list_flatten(column)
        records = iter(to_rows(element, pa.Table.from_struct_array(flat)) if len(flat) else ())
        return [tuple(islice(records, count)) for count in pc.list_value_length(column).to_pylist()]
    values: list[Any] = column.to_pylist()
    # Arrow gives lists for boxes, tuples and maps.
    if revive := Box._make if hint is Box else get_origin(hint):
        return [None if value is None else revive(value) for value in values]
    return values
