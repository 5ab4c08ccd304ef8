"""Which files are images, by name and by their first bytes."""

import re

#: Pillow's names. It knows more formats, some of which run other programs.
RASTER_FORMATS = ("TIFF", "PNG", "JPEG", "BMP", "GIF", "JPEG2000", "WEBP")
IMAGE_SUFFIXES = frozenset(
    ["tif", "tiff", "png", "jpg", "jpeg", "jpe", "jfif", "bmp", "gif", "jp2", "webp", "pdf"]
)
#: Enough bytes to tell any format. A PDF's mark may lie anywhere in them.
HEAD_BYTES = 1024

_RASTER = re.compile(
    rb"II[*+]\0|MM\0[*+]|\x89PNG|\xff\xd8\xff|BM.{4}\0{4}|GIF8[79]a|\0\0\0\x0cjP  |\xffO\xffQ|RIFF.{4}WEBP",
    re.DOTALL,
)


def suffix(name: str) -> str:
    """The extension in lower case and without its dot, or an empty string."""
    _, dot, end = name.rpartition(".")
    return end.lower() if dot else ""


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:HEAD_BYTES] and not _RASTER.match(data)


def is_image(data: bytes) -> bool:
    return bool(_RASTER.match(data)) or is_pdf(data)
