"""A compressed stream can only be read from its start, and batches take a few images from many files.

So such a file is unpacked once for a run, into a copy from which all its workers read by range.
"""

import xxhash

from paraph.archive.folders.file_info import listed_size
from paraph.archive.items import Item
from paraph.archive.packed.layers import Allowance, Layer, as_packing, unpack
from paraph.archive.streams import open_stream
from paraph.places import Place


def unpacked_copy(item: Item, layers: tuple[Layer, ...], room: Place) -> Place:
    """The file in `room` with the content of these layers of the item's source. It is made if need be."""
    if not layers:
        return Place(item.source)
    name = xxhash.xxh3_128_hexdigest(f"{item.source} {item.file_version} {as_packing(layers)}".encode())
    copy = room / f"{name}.unpacked"
    if not copy.exists():
        allowance = Allowance(listed_size(item.file_version) or layers[0].stop)
        with open_stream(unpacked_copy(item, layers[:-1], room)) as around, copy.writer() as content:
            unpack(around, layers[-1], content, allowance)
    return copy
