"""The rows of a CSV or Parquet file as text, under normalised column names."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from paraph.archive.folders.file_info import cause_of
from paraph.archive.limits import MAX_LINE_CHARACTERS
from paraph.archive.packed.paths import open_content
from paraph.errors import ParaphError, Unreadable
from paraph.places import Place, redact

_DELIMITERS = ",;\t|"
#: A title and notes may stand above the header, which must be among this many lines.
_HEADER_LINES = 30
_PARQUET_BATCH_ROWS = 8192

_Lines = Iterator[tuple[int, Sequence[str]]]


class SheetRow(NamedTuple):
    #: The line of a CSV file on which the row starts, or a Parquet file's row, counted from 1.
    line: int
    #: The cells that are not empty, trimmed, by normalised column name.
    cells: dict[str, str]
    #: Set where the cells cannot be trusted to lie in their columns.
    problem: str | None = None


def column_name(title: str) -> str:
    """` Valid From ` is `valid_from`."""
    return re.sub(r"[\s_-]+", "_", title.strip(" \t\xa0\ufeff").casefold())


class Spreadsheet:
    """A table with a header. Iterating streams its rows, and can be repeated. Faults are `ParaphError`."""

    def __init__(
        self, place: Place, required: Sequence[str | tuple[str, ...]], encoding: str = "utf-8-sig"
    ) -> None:
        """Read the header. Of a tuple in `required`, any one column will do."""
        self.place, self._encoding = place, encoding
        self._required = [(names,) if isinstance(names, str) else names for names in required]
        #: Parquet columns that hold numbers. Their text has a decimal point, whatever the user's habit.
        self.numeric: set[str] = set()
        #: The line that was read last lacks its line end.
        self._is_unended = False
        with closing(self._lines()) as lines:
            _, header = next(lines)
        titles = [title.strip() or f"column {number}" for number, title in enumerate(header, 1)]
        #: Each column's title as the file spells it, by normalised name.
        self.titles = {column_name(title): title for title in titles}
        if missing := self._missing(titles):
            raise ParaphError(
                f"{place} has no {' and no '.join(missing)} column. "
                f"Its header reads: {redact(', '.join(titles))[:200]}"
            )
        if len(self.titles) < len(titles):
            [(name, _)] = Counter(map(column_name, titles)).most_common(1)
            raise ParaphError(f"{place} has more than one `{name}` column. Rename or remove the others.")

    def up_to(self, most: int) -> Iterator[SheetRow]:
        """The rows of a table that one task must hold. A longer one is refused."""
        for count, row in enumerate(self, 1):
            if count > most:
                raise ParaphError(f"{self.place} has more than the limit of {most:,} rows. Split it.")
            yield row

    def __iter__(self) -> Iterator[SheetRow]:
        names = list(self.titles)
        lines = self._lines()
        _, header = next(lines)
        widths: set[int] = set()
        for line, values in lines:
            cells = {
                name: text for name, value in zip(names, values, strict=False) if (text := value.strip())
            }
            if len(values) > len(names) and "".join(values[len(names) :]).strip():
                yield SheetRow(
                    line, cells, "has more cells than the header. Quote cells that hold the separator"
                )
            elif cells and self._is_unended and len(values) < min(widths, default=0):
                yield SheetRow(line, cells, "stops short, so the file seems cut off. Ask for it again")
            elif cells and values != header:  # Files joined end to end repeat the header.
                widths.add(len(values))
                yield SheetRow(line, cells)

    def _missing(self, titles: Sequence[str]) -> list[str]:
        present = set(map(column_name, titles))
        absent = [names for names in self._required if present.isdisjoint(names)]
        return [" or ".join(f"`{name}`" for name in names) for names in absent]

    def _lines(self) -> Generator[tuple[int, Sequence[str]], None, None]:
        """The header, then every row."""
        try:
            with open_content(self.place) as file:
                magic = file.read(4)
                file.seek(0)
                if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
                    raise ParaphError(
                        f"{self.place} is a workbook or a ZIP file. Save the table as CSV UTF-8."
                    )
                yield from self._parquet_lines(file) if magic == b"PAR1" else self._csv_lines(file)
        except FileNotFoundError as error:
            raise ParaphError(f"{self.place} does not exist.") from error
        except UnicodeError as error:
            raise ParaphError(
                f"{self.place} is not {self._encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, "
                "or name its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from error
        except Unreadable as error:
            raise ParaphError(f"{self.place}: {error}") from error
        except ParaphError:
            raise
        except Exception as error:  # Each cloud's client has errors of its own.
            raise ParaphError(f"Cannot read {self.place}: {cause_of(error)}.") from error

    def _csv_lines(self, file: IO[bytes]) -> _Lines:
        lines = self._bounded(io.TextIOWrapper(file, self._encoding, newline=""))
        top = list(islice(lines, _HEADER_LINES))
        if not "".join(top).strip():
            raise ParaphError(f"{self.place} is empty. It needs at least a header.")
        line = 1
        try:
            skipped, delimiter = self._find_header(top)
            line += skipped
            reader = csv.reader(
                map(self._noting_end, chain(top[skipped:], lines)),
                delimiter=delimiter,
                skipinitialspace=True,
                strict=True,
            )
            for values in reader:
                yield line, values
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            raise ParaphError(f"{self.place}, line {line}: {error}. Check its quotation marks.") from error

    def _noting_end(self, line: str) -> str:
        self._is_unended = not line.endswith(("\n", "\r"))
        return line

    def _bounded(self, text: IO[str]) -> Iterator[str]:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise ParaphError(f"{self.place} has a line over the limit of {len(line):,} characters.")
            yield line

    def _find_header(self, top: list[str]) -> tuple[int, str]:
        """The index and delimiter of the first line with the required columns, or else of the likeliest."""

        def faults(candidate: tuple[int, str]) -> tuple[int, int]:
            index, delimiter = candidate
            titles = next(csv.reader([top[index]], delimiter=delimiter, skipinitialspace=True), [])
            missing = len(self._missing(titles))
            return missing, -len(titles) if missing else 0

        return min(((index, mark) for index in range(len(top)) for mark in _DELIMITERS), key=faults)

    def _parquet_lines(self, file: IO[bytes]) -> _Lines:
        import pyarrow as pa
        import pyarrow.parquet as pq

        kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
        try:
            table = pq.ParquetFile(file)
            schema = table.schema_arrow
            self.numeric = {column_name(one.name) for one in schema if any(kind(one.type) for kind in kinds)}
            yield 0, schema.names
            batches = table.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False)
            rows = (row for batch in batches for row in zip(*map(_as_text, batch.columns), strict=True))
            yield from enumerate(rows, 1)
        except pa.ArrowException as error:
            raise ParaphError(f"{self.place} is a cut-off or damaged Parquet file: {error}") from error


def _as_text(column: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_nested(column.type):
        return ["" if value is None else str(value) for value in column.to_pylist()]
    texts: list[str] = column.cast(pa.string()).fill_null("").to_pylist()
    return [_plain_number(text) for text in texts] if pa.types.is_floating(column.type) else texts


def _plain_number(text: str) -> str:
    """A float without an exponent, and without the noise in its last digits that arithmetic leaves."""
    number = float(text or "nan")
    return "" if math.isnan(number) else f"{Decimal(f'{number:.15g}'):f}"
