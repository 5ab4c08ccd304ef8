"""The report's tables. CSV is safe to open in a spreadsheet, and Parquet keeps the exact values."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from paraph.archive.manifests.spreadsheets import column_name

#: Spreadsheets run a cell that starts with one of these, also after blanks.
_FORMULA = r"^(\s*[=+\-@]|[\t\r\n])"
_ROWS_AT_ONCE = 4096


def with_extra_columns(results: pa.Table, extras: Sequence[str]) -> pa.Table:
    """Give each of the manifest's other columns a column of its own, without hiding one of paraph's."""
    table = results.drop_columns("extra")
    for extra in extras:
        name = extra
        while column_name(name) in map(column_name, table.column_names):
            name = f"manifest_{name}"
        table = table.append_column(name, pc.map_lookup(results["extra"], extra, "first"))
    return table


def write_tables(parts: Iterable[pa.Table], csv_file: IO[bytes], parquet_file: IO[bytes]) -> None:
    """Stream one or more `parts`, which may be empty, into both files."""
    parts = iter(parts)
    first = next(parts)
    _write_lines(csv_file, [_as_text(pa.array(first.column_names)).to_pylist()])
    with pq.ParquetWriter(parquet_file, first.schema, compression="zstd") as parquet:
        for part in chain([first], parts):
            parquet.write_table(part)
            for batch in part.to_batches(_ROWS_AT_ONCE):
                _write_lines(csv_file, zip(*(_as_text(column).to_pylist() for column in batch), strict=True))


def _as_text(column: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(column, _FORMULA, r"'\1") if column.type == pa.string() else column


def _write_lines(file: IO[bytes], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    file.write(text.getvalue().encode())
