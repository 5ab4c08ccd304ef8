"""Keys spread rows evenly over segments and tasks. They are stored, so their recipe is part of the format."""

import math

import xxhash

KEY_BITS = 62
ALL_KEYS = range(1 << KEY_BITS)

#: Which rows to read: a span of keys, or single ones.
Where = range | set[int]


def digest(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest("\x1f".join(map(str, parts)).encode())


def number(*parts: object) -> int:
    """A digest as a number within `ALL_KEYS`."""
    return int(digest(*parts), 16) >> (128 - KEY_BITS)


def item_key(item: str) -> int:
    return number("item", item)


def writer_key(writer: str) -> int:
    return number("writer", writer)


def account_key(account: str) -> int:
    return number("account", account)


def image_key(image: str) -> int:
    return number("image", image)


def spans(rows: int, rows_in_each: int) -> list[range]:
    """Equal spans, a power of two of them, that share `rows` out at about `rows_in_each` or fewer."""
    width = len(ALL_KEYS) >> math.ceil(math.log2(max(1, rows / rows_in_each)))
    return [range(start, start + width) for start in ALL_KEYS[::width]]
