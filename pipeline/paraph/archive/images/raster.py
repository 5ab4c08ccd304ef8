"""TIFF, PNG, JPEG and the other raster formats, through Pillow."""

import io
import logging
import warnings

import numpy as np
from PIL import (
    BmpImagePlugin,
    Image,
    ImageOps,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
)
from PIL.ExifTags import Base as Tag

from paraph.archive.images import libtiff
from paraph.archive.images.formats import RASTER_FORMATS
from paraph.archive.images.page import Page, check_jpeg_is_whole, check_page, check_size
from paraph.archive.limits import MAX_PAGES, MAX_PIXELS
from paraph.errors import Unreadable
from paraph.types import Pixels

# With these four loaded, Pillow does not load its forty other plugins to open a common file.
_PRELOADED = BmpImagePlugin, JpegImagePlugin, PngImagePlugin, TiffImagePlugin
_QUARTER_TURNS = (5, 6, 7, 8)
_MIN_IS_WHITE = 0
_SEPARATE_PLANES = 2
_THUMBNAIL = 1
_WHITE = 255

# A damaged file is reported in its row, not on stderr.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|\w+ImagePlugin)$")
logging.getLogger("PIL").addHandler(logging.NullHandler())


def read_raster(data: bytes, page: int) -> Page:
    image = _open(data)
    pages = _count_pages(image)
    check_page(page, pages)
    image.seek(page - 1)
    decoded = page_of(image, pages)
    if image.info.get("compression") in ("group3", "group4"):
        libtiff.check_fax_is_whole(data, page)
    return decoded


def page_of(image: Image.Image, pages: int = 1) -> Page:
    """The frame that `image` is at. The image is changed on the way."""
    check_size(*image.size)
    image.draft("L", None)  # A colour JPEG's luminance is stored on its own.
    aspect = _aspect(image)
    with libtiff.refusing_damage():
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            orientation = image.tag_v2.get(Tag.Orientation)
            image.load()  # This turns a TIFF upright.
        elif (orientation := image.getexif().get(Tag.Orientation, 1)) != 1:
            ImageOps.exif_transpose(image, in_place=True)
        pixels = _grey(image)
    if image.format in ("JPEG", "MPO") or image.info.get("compression") == "jpeg":
        check_jpeg_is_whole(pixels)
    return Page.squared(pixels, 1 / aspect if orientation in _QUARTER_TURNS else aspect, pages)


def _open(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=RASTER_FORMATS)
    except Image.DecompressionBombError as error:
        raise Unreadable(f"The image has more pixels than the limit of {MAX_PIXELS:,}.") from error
    except UnidentifiedImageError as error:
        raise Unreadable("The image is cut off or damaged (its header cannot be read).") from error


def _count_pages(image: Image.Image) -> int:
    """The number of pages, without thumbnails at the end, and counted no further than one past the limit."""
    if image.format == "MPO" or not getattr(image, "is_animated", False):  # a photo's others are previews
        return 1
    pages = 1
    for index in range(1, MAX_PAGES + 1):
        try:
            image.seek(index)
        except EOFError:
            return pages
        if not getattr(image, "tag_v2", {}).get(Tag.NewSubfileType, 0) & _THUMBNAIL:
            pages = index + 1
    return MAX_PAGES + 1


def _aspect(image: Image.Image) -> float:
    """The resolution across over the resolution down, as stored; 1 where the file does not give both."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        across, down = image.tag_v2.get(Tag.XResolution), image.tag_v2.get(Tag.YResolution)
    else:
        info = image.info
        across, down = info.get("jfif_density") or info.get("dpi") or info.get("aspect") or (1, 1)
    return float(across) / float(down) if across and down else 1.0


def _grey(image: Image.Image) -> Pixels:
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image)
    if image.has_transparency_data:
        image = _mend_alpha(image).convert("LA" if image.mode == "La" else "RGBA")
        paper = Image.new("L", image.size, _WHITE)
        paper.paste(image.convert("L"), mask=image.getchannel("A"))
        image = paper
    elif image.mode == "LAB":
        image = image.getchannel("L")
    elif image.mode not in ("1", "L"):
        image = image.convert("L")
    return _as_array(image)


def _as_array(image: Image.Image, layout: str = "L") -> Pixels:
    """One copy of Pillow's own bytes. `np.array` makes three, which can cost more than decoding G4."""
    pixels = np.empty((image.height, image.width * len(layout)), np.uint8)
    image.load()
    Image.frombuffer(layout, image.size, pixels).im.paste(image.im, (0, 0, *image.size))
    return pixels


def _mend_alpha(image: Image.Image) -> Image.Image:
    """Pillow puts the alpha plane of a grey TIFF where green would lie, and leaves the image transparent."""
    planar = getattr(image, "tag_v2", {}).get(Tag.PlanarConfiguration) == _SEPARATE_PLANES
    if not planar or image.mode not in ("LA", "La") or image.getchannel(1).getbbox():
        return image
    bands = _as_array(image, "RGBA").reshape(-1, 4)
    return Image.frombytes(image.mode, image.size, bands[:, :2].tobytes())


def _deep_grey(image: Image.Image) -> Pixels:
    """Grey of more than 8 bits, which Pillow would clip instead of scaling."""
    if not image.mode.startswith("I;16"):
        raise Unreadable("The image has signed or 32-bit samples. Save it with 1, 8 or 16 bits.")
    tags = getattr(image, "tag_v2", {})
    values = np.asarray(image)
    pixels: Pixels = (values >> (tags.get(Tag.BitsPerSample, (16,))[0] - 8)).astype(np.uint8)
    if tags.get(Tag.PhotometricInterpretation) == _MIN_IS_WHITE:
        pixels = _WHITE - pixels
    if "transparency" in image.info:
        pixels[values == image.info["transparency"]] = _WHITE
    return pixels
