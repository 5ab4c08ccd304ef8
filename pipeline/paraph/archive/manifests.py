"""The items that a CSV or Parquet manifest names."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xxhash

from paraph.archive.items import Item, Notice
from paraph.archive.manifest_rows import RowReader
from paraph.archive.spelling import Spelling
from paraph.archive.spreadsheets import Row, Spreadsheet
from paraph.archive.stamps import stamped
from paraph.errors import ParaphError
from paraph.places import Place

_REQUIRED = ("path", ("writer", "account"))


@dataclass(frozen=True, slots=True)
class Manifest:
    place: Place
    spelling: Spelling

    def open(self) -> Spreadsheet:
        return Spreadsheet(self.place, _REQUIRED, self.spelling.encoding)

    def __iter__(self) -> Iterator[Item | Notice]:
        sheet = self.open()
        reader = RowReader(sheet, self.spelling)
        yield from stamped(self._distinct_items(sheet, reader))
        yield from reader.notices

    def _distinct_items(self, sheet: Spreadsheet, reader: RowReader) -> Iterator[Item]:
        # A first pass keeps 8 bytes a row, so that the second need remember only the names that recur.
        hashes = np.frombuffer(array("q", (hash(reader.name(row)) for row in sheet)), np.int64)
        hashes.sort()
        recurring = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        del hashes
        first_rows: dict[str, Row] = {}
        claims: set[str] = set()
        for row in sheet:
            item = reader.item(row)
            if hash(item.item) in recurring:
                first = first_rows.setdefault(item.item, row)
                if first is not row and ("item" in row.cells or "item" in first.cells):
                    raise ParaphError(
                        f"{self.place} has the item {item.item!r} twice, on lines {first.line} and "
                        f"{row.line}. Give each row an item of its own."
                    )
                claim = xxhash.xxh3_64_hexdigest(repr(item).encode())
                if claim in claims:
                    continue
                claims.add(claim)
                if first is not row:
                    item.item += f"#claim={claim}"
            yield item
