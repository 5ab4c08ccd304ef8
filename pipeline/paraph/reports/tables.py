"""The report's tables. CSV is safe to open in a spreadsheet, and Parquet keeps the exact values."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from paraph.archive.manifests.spreadsheets import column_name
from paraph.places import Place

#: Spreadsheets run a cell that starts with one of these, also after blanks.
_FORMULA = r"^(\s*[=+\-@]|[\t\r\n])"
_ROWS_AT_ONCE = 4096


def extra_names(rows: pa.Table) -> set[str]:
    """The manifests' other columns that any of these rows has."""
    return {name for chunk in rows["extra"].chunks for name in chunk.keys.unique().to_pylist()}


def with_extra_columns(results: pa.Table, extras: Sequence[str]) -> pa.Table:
    """Give each of the manifest's other columns a column of its own, without hiding one of paraph's."""
    table = results.drop_columns("extra")
    for extra in extras:
        name = extra
        while column_name(name) in map(column_name, table.column_names):
            name = f"manifest_{name}"
        table = table.append_column(name, pc.map_lookup(results["extra"], extra, "first"))
    return table


@contextmanager
def table_writer(folder: Place, name: str) -> Iterator[Callable[[pa.Table], None]]:
    """Yields a function that adds a part to `name`.csv and .parquet. They need one, if only an empty one."""
    with ExitStack() as stack:
        text, binary = (
            stack.enter_context((folder / f"{name}.{kind}").writer()) for kind in ("csv", "parquet")
        )
        parquet = None

        def write(part: pa.Table) -> None:
            nonlocal parquet
            if parquet is None:
                parquet = stack.enter_context(pq.ParquetWriter(binary, part.schema, compression="zstd"))
                _write_lines(text, [_as_text(pa.array(part.column_names)).to_pylist()])
            parquet.write_table(part)
            for batch in part.to_batches(_ROWS_AT_ONCE):
                _write_lines(text, zip(*(_as_text(column).to_pylist() for column in batch), strict=True))

        yield write


def _as_text(column: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(column, _FORMULA, r"'\1") if column.type == pa.string() else column


def _write_lines(file: IO[bytes], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    file.write(text.getvalue().encode())
