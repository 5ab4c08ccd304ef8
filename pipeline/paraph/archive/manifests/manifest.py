"""The items that a CSV or Parquet manifest names."""

import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import xxhash

from paraph.archive.items import Item, Notice, spelt_out
from paraph.archive.limits import MEGABYTE
from paraph.archive.manifests.file_versions import with_file_versions
from paraph.archive.manifests.rows import RowReader
from paraph.archive.manifests.spelling import Spelling
from paraph.archive.manifests.spreadsheets import SheetRow, Spreadsheet
from paraph.errors import ParaphError
from paraph.places import Place

_REQUIRED = ("path", ("writer", "account"))
_BYTES_A_SHARE, _MOST_SHARES = 4 * MEGABYTE, 32


@dataclass(frozen=True, slots=True)
class Manifest:
    place: Place
    spelling: Spelling
    #: Of the file, in bytes, where known.
    size: int = 0
    #: It lists only the items in its `share` of the folders, so that each folder is listed once.
    share: int = 0
    shares: int = 1

    def open(self) -> Spreadsheet:
        return Spreadsheet(self.place, _REQUIRED, self.spelling.encoding)

    def split(self, most: int) -> list["Manifest"]:
        """Parts to list side by side. Each skims the whole file, so there are few."""
        shares = min(most, _MOST_SHARES, 1 + self.size // _BYTES_A_SHARE)
        return [replace(self, share=share, shares=shares) for share in range(shares)]

    def __iter__(self) -> Iterator[Item | Notice]:
        sheet = self.open()
        reader = RowReader(sheet, self.spelling)
        yield from with_file_versions(self._distinct_items(sheet, reader))
        yield from reader.notices

    def _is_ours(self, name: str) -> bool:
        """Names in one folder go to one share. Those without a folder are spread evenly."""
        folder = name.rpartition("/")[0] or name
        return self.shares == 1 or zlib.crc32(folder.encode(errors="replace")) % self.shares == self.share

    def _distinct_items(self, sheet: Spreadsheet, reader: RowReader) -> Iterator[Item]:
        # A first pass keeps 8 bytes a row, so that the second need remember only the names that recur.
        hashes = np.frombuffer(
            array("q", map(hash, filter(self._is_ours, map(reader.name, sheet)))), np.int64
        )
        hashes.sort()
        recurring = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        del hashes
        first_rows: dict[str, SheetRow] = {}
        claims: set[str] = set()
        for row in sheet:
            name = reader.name(row)
            first = first_rows.setdefault(name, row) if hash(name) in recurring else row
            if first is not row and ("item" in row.cells or "item" in first.cells):
                raise ParaphError(
                    f"{self.place} has the item {name!r} twice, on lines {first.line} and {row.line}. "
                    "Give each row an item of its own."
                )
            if not self._is_ours(reader.source(row) if "item" in row.cells else name):
                continue
            item = reader.item(row, name)
            if name in first_rows:
                claim = xxhash.xxh3_64_hexdigest(spelt_out(item).encode())
                if claim in claims:
                    continue
                claims.add(claim)
                if first is not row:
                    item = item._replace(item=f"{name}#claim={claim}")
            yield item
