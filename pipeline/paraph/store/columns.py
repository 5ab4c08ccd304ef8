"""Dataclass rows as Arrow columns, and back."""

import dataclasses
import datetime
from collections.abc import Callable, Sequence
from decimal import Decimal
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_type_hints

import pyarrow as pa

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
    list[float]: pa.list_(pa.float64()),
    list[str]: pa.list_(pa.string()),
    dict[str, str]: pa.map_(pa.string(), pa.string()),
}
_REVIVERS: dict[pa.DataType, Callable[[Any], Any]] = {
    _ARROW_TYPES[Box]: Box._make,
    _ARROW_TYPES[dict[str, str]]: dict,
}
_schemas: dict[type, pa.Schema] = {}


def schema_of(kind: Any) -> pa.Schema:
    if kind not in _schemas:
        hints = get_type_hints(kind)
        _schemas[kind] = pa.schema(
            (one.name, _arrow_type(hints[one.name])) for one in dataclasses.fields(kind)
        )
    return _schemas[kind]


def to_columns(kind: type[Record], rows: Sequence[Record]) -> pa.Table:
    schema = schema_of(kind)
    return pa.table([pa.array(list(map(attrgetter(f.name), rows)), f.type) for f in schema], schema=schema)


def to_rows(kind: type[Record], table: pa.Table) -> list[Record]:
    names, schema = table.column_names, schema_of(kind)
    columns = [_values(table[name], schema.field(name).type) for name in names]
    return [kind(**dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]


def with_columns(kind: Any, table: pa.Table, **columns: Any) -> pa.Table:
    """`table` in the shape of `kind`: with these columns or constants set, and defaults for any it lacks."""
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}

    def column(field: pa.Field) -> Any:
        if field.name in table.column_names and field.name not in columns:
            return table[field.name]
        value = columns.get(field.name, defaults[field.name])
        if isinstance(value, pa.Array | pa.ChunkedArray | list):
            return value
        return pa.repeat(pa.scalar(value, field.type), len(table))

    schema = schema_of(kind)
    return pa.table([column(field) for field in schema], schema=schema)


def _values(column: pa.ChunkedArray, declared: pa.DataType) -> list[Any]:
    if column.null_count == len(column):
        return [None] * len(column)
    values: list[Any] = column.to_pylist()
    if revive := _REVIVERS.get(declared):
        return [None if value is None else revive(value) for value in values]
    return values


def _arrow_type(hint: Any) -> pa.DataType:
    if isinstance(hint, UnionType) or NoneType in get_args(hint):
        (hint,) = set(get_args(hint)) - {NoneType}
    return _ARROW_TYPES[hint]
