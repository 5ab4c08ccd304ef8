"""Records of named arrays as one zipped Zarr group.

Under each name the records' arrays are joined along their first axis, and `offsets` (records + 1, names) says
where each begins. As one file, the group takes one request, appears whole, and cannot lose a chunk unnoticed.
"""

import asyncio
import io
import math
import os
import threading
import zipfile
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.api.asynchronous import open_array
from zarr.buffer import cpu
from zarr.codecs import TransposeCodec, ZstdCodec
from zarr.storage import MemoryStore

from paraph.types import Arrays

#: An array has a few chunks within these sizes, so that one record is read without most of the others.
_CHUNKS, _CHUNK_BYTES = 4, (64 << 10, 1 << 20)
# Features are noise-like, so higher levels find only false repeats, and pack them worse.
_CODEC = ZstdCodec(level=1, checksum=True)


def pack(records: Sequence[Arrays]) -> bytes:
    """A record may lack a name, and then reads back with an empty array under it."""
    names = sorted({name for record in records for name in record})
    offsets = np.zeros((len(records) + 1, max(1, len(names))), np.int64)
    files: dict[str, Any] = {}
    group = zarr.create_group(MemoryStore(files), zarr_format=3)
    for column, name in enumerate(names):
        offsets[1:, column] = np.cumsum([len(record.get(name, ())) for record in records])
        _add(group, name, np.concatenate([record[name] for record in records if name in record]))
    _add(group, "offsets", offsets, names=names)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content.to_bytes())
    return zipped.getvalue()


def unpack(zipped: bytes, positions: Sequence[int]) -> list[Arrays]:
    """The records at `positions`. Only the chunks from the first of them to the last are decompressed."""
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        files = {name: cpu.Buffer.from_bytes(archive.read(name)) for name in archive.namelist()}
    reading = _read(MemoryStore(cast(Any, files), read_only=True), positions)
    return asyncio.run_coroutine_threadsafe(reading, _event_loop(os.getpid())).result()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """In a thread of its own, since the caller's may be running one, as a notebook's is. A fork loses it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="paraph-zarr", daemon=True).start()
    return loop


async def _read(store: MemoryStore, positions: Sequence[int]) -> list[Arrays]:
    """All in one visit to the event loop, since each visit costs more than a small array does."""
    index = await open_array(store=store, path="offsets", zarr_format=3, mode="r")
    offsets = np.asarray(await index.getitem(...))

    async def parts(name: str, starts: list[int]) -> list[NDArray[Any]]:
        array = await open_array(store=store, path=name, zarr_format=3, mode="r")
        first, last = starts[min(positions)], starts[max(positions) + 1]
        values = np.asarray(await array.getitem(slice(first, last)))
        # Copies, so that keeping one record does not keep its neighbours in memory.
        return [values[starts[at] - first : starts[at + 1] - first].copy() for at in positions]

    names = cast(list[str], index.attrs["names"])
    columns = dict(zip(names, await asyncio.gather(*map(parts, names, offsets.T.tolist())), strict=True))
    return [{name: column[row] for name, column in columns.items()} for row in range(len(positions))]


def _add(group: zarr.Group, name: str, values: NDArray[Any], **attributes: Any) -> None:
    size = np.clip(values.nbytes / _CHUNKS, *_CHUNK_BYTES)
    rows = max(1, min(len(values), math.ceil(size / max(1, values[:1].nbytes))))
    chunks = (rows, *(max(1, side) for side in values.shape[1:]))
    group.create_array(
        name,
        data=values,
        chunks=chunks,
        # Quantised features vary less down a column than along a row.
        filters=[TransposeCodec(order=(1, 0))] if values.ndim == 2 and values.dtype == np.int8 else None,
        compressors=_CODEC,
        attributes=attributes,
        config={"write_empty_chunks": True},
    )
