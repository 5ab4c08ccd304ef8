import io
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest
import tifffile
from PIL import Image

from paraph.archive.images.decode import decode
from paraph.archive.limits import MAX_PAGES
from paraph.errors import Unreadable
from paraph.types import Box

GREY = np.random.default_rng(0).integers(0, 256, (57, 131), dtype=np.uint8)
BITONAL = np.where(GREY > 90, 255, 0).astype(np.uint8)
ORIENTATION, STRIP_SIZES = 274, 279


def saved(image, kind, **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def tiff(values, **options):
    """Written without Pillow, so that a fault of its own cannot cancel out."""
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


def fax(pixels=BITONAL, compression="group4", **options):
    return saved(Image.fromarray(pixels > 0), "TIFF", compression=compression, **options)


def pdf(pixels, matrix, size, rotation=0):
    document = pdfium.PdfDocument.new()
    page, image = document.new_page(*size), pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(pixels)))
    image.set_matrix(pdfium.PdfMatrix(*matrix))
    page.insert_obj(image)
    page.gen_content()
    page.set_rotation(rotation)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def turned_exif():
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    return exif


WIDE, HIGH = 131 * 0.36, 57 * 0.36
BLACK = np.zeros_like(GREY)
LOSSLESS = {
    "g4": lambda: (BITONAL, fax()),
    "g3": lambda: (BITONAL, fax(compression="group3")),
    "g4 min-is-white": lambda: (BITONAL, fax(tiffinfo={262: 0})),
    "g4 low bit first": lambda: (BITONAL, fax(tiffinfo={266: 2})),
    "bitonal bmp": lambda: (BITONAL, saved(Image.fromarray(BITONAL > 0), "BMP")),
    "bitonal pdf": lambda: (BITONAL, saved(Image.fromarray(BITONAL > 0), "PDF", resolution=200)),
    "png": lambda: (GREY, saved(GREY, "PNG")),
    "colour bmp": lambda: (GREY, saved(np.dstack([GREY] * 3), "BMP")),
    "palette png": lambda: (GREY, saved(Image.fromarray(GREY).convert("P"), "PNG")),
    "16-bit png": lambda: (GREY, saved(GREY.astype(np.uint16) * 257, "PNG")),
    "ink as alpha": lambda: (GREY, saved(np.dstack([BLACK] * 3 + [255 - GREY]), "PNG")),
    "transparent colour": lambda: (BITONAL, saved(BITONAL // 255, "PNG", transparency=1)),
    "turned png": lambda: (GREY, saved(np.rot90(GREY), "PNG", exif=turned_exif())),
    "turned tiff": lambda: (GREY, tiff(np.rot90(GREY), extratags=[(ORIENTATION, "H", 1, 6)])),
    "min-is-white": lambda: (GREY, tiff(255 - GREY, photometric="miniswhite")),
    "16-bit min-is-white": lambda: (GREY, tiff(~(GREY.astype(np.uint16) * 257), photometric="miniswhite")),
    "16-bit big-endian": lambda: (GREY, tiff(GREY.astype(np.uint16) * 257, byteorder=">")),
    "16-bit colour": lambda: (GREY, tiff(np.dstack([GREY.astype(np.uint16) * 257] * 3), photometric="rgb")),
    "cmyk": lambda: (GREY, tiff(np.dstack([BLACK] * 3 + [255 - GREY]), photometric="separated")),
    "alpha plane": lambda: (
        GREY,
        tiff(np.stack([BLACK, 255 - GREY]), planarconfig="separate", extrasamples=[2], compression="zlib"),
    ),
    "pdf": lambda: (GREY, pdf(GREY, (WIDE, 0, 0, HIGH, 0, 0), (WIDE, HIGH))),
    "pdf with margins": lambda: (GREY, pdf(GREY, (WIDE, 0, 0, HIGH, 71.3, 500.9), (595, 842))),
    "turned pdf page": lambda: (GREY, pdf(np.rot90(GREY), (HIGH, 0, 0, WIDE, 0, 0), (HIGH, WIDE), 90)),
    "turned pdf image": lambda: (GREY, pdf(np.rot90(GREY), (0, -HIGH, WIDE, 0, 0, HIGH), (WIDE, HIGH))),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_every_lossless_form_gives_the_same_pixels(form):
    expected, data = LOSSLESS[form]()
    pixels = decode(data).pixels
    np.testing.assert_array_equal(pixels, expected, strict=True)
    assert pixels.flags.c_contiguous and pixels.flags.writeable


def test_colour_turns_to_the_same_grey_in_a_pdf():
    colour = np.dstack([GREY, GREY[::-1], 255 - GREY])
    in_pdf = decode(pdf(colour, (WIDE, 0, 0, HIGH, 0, 0), (WIDE, HIGH)))
    np.testing.assert_array_equal(in_pdf.pixels, decode(saved(colour, "PNG")).pixels)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_turned_jpeg_is_upright(mode):
    data = saved(Image.fromarray(np.rot90(GREY)).convert(mode), "JPEG", quality=98, exif=turned_exif())
    assert np.abs(decode(data).pixels - GREY.astype(int)).mean() < 3


@pytest.mark.parametrize(
    "data",
    [
        fax(dpi=(200, 100)),
        fax(np.rot90(BITONAL), dpi=(100, 200), tiffinfo={ORIENTATION: 6}),
        saved(BITONAL, "PNG", dpi=(200, 100)),
        pdf(BITONAL, (WIDE, 0, 0, 2 * HIGH, 0, 0), (WIDE, 2 * HIGH)),
    ],
    ids=["tiff", "turned tiff", "png", "pdf"],
)
def test_unequal_resolutions_give_square_pixels_and_boxes_map_back(data):
    page = decode(data)
    assert page.pixels.shape == (114, 131)
    assert page.to_source(Box(10, 21, 30, 41)) == Box(10, 10, 30, 21)
    assert page.from_source(Box(10, 10, 30, 21)) == Box(10, 20, 30, 42)


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "GIF", "PNG"])
def test_pages_are_counted_and_chosen(kind):
    front, *others = (Image.fromarray(np.roll(BITONAL, shift, 1) > 0) for shift in range(3))
    data = saved(front, kind, save_all=True, append_images=others)
    assert decode(data).pages == 3
    np.testing.assert_array_equal(decode(data).pixels, BITONAL)
    np.testing.assert_array_equal(decode(data, 3).pixels, np.roll(BITONAL, 2, 1))
    with pytest.raises(Unreadable, match="no page 4: the file has 3"):
        decode(data, 4)


def test_a_thumbnail_is_no_page():
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(GREY)
        writer.write(GREY[::4, ::4], subfiletype=1)
    assert decode(file.getvalue()).pages == 1


@pytest.mark.parametrize("compression", ["group3", "group4"])
@pytest.mark.parametrize("strip_size", [170, 10**6])
def test_fax_data_that_ends_early_is_refused(compression, strip_size):
    whole = fax(compression=compression, strip_size=strip_size)
    sizes = Image.open(io.BytesIO(whole)).tag_v2[STRIP_SIZES]
    layout = f"<{len(sizes)}I"
    stated = struct.pack(layout, *sizes)
    assert whole.count(stated) == 1
    for size in range(1, sizes[0] * 8 // 10, 7):
        with pytest.raises(Unreadable, match="cut off"):
            decode(whole.replace(stated, struct.pack(layout, size, *sizes[1:])))


def test_an_image_that_is_properly_ended_too_soon_is_refused():
    one_short = struct.pack("<HI", 3, 1)  # the type and count of the tags for height and rows in a strip
    taller = fax(BITONAL[:40]).replace(one_short + bytes([40]), one_short + bytes([57]))
    in_pdf = saved(GREY, "PDF")
    middle = in_pdf.index(b"\xff\xd8") + 2000
    in_pdf = in_pdf[:middle] + b"\xff\xd9" + in_pdf[middle + 2 :]
    for data in taller, saved(GREY, "JPEG")[:2000] + b"\xff\xd9", in_pdf:
        with pytest.raises(Unreadable, match="ends early"):
            decode(data)


def test_limits_are_refused_from_the_header():
    for side in 8_000, 60_000:
        header = bytearray(saved(GREY, "BMP"))
        header[18:26] = side.to_bytes(4, "little") * 2
        with pytest.raises(Unreadable, match="limit of 50,000,000"):
            decode(bytes(header))
    with pytest.raises(Unreadable, match="more pages than the limit"):
        decode(tiff(np.zeros((MAX_PAGES + 1, 5, 5), np.uint8)))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_bad_files_name_their_cause_and_print_nothing(capfd):
    garbled = bytearray(fax())
    garbled[200:260] = b"\x02\x00" * 30
    cut_off = [
        data[: len(data) // 2] for data in (fax(), *(saved(GREY, kind) for kind in ("PNG", "JPEG", "PDF")))
    ]
    causes = {b"": "empty", b"<html>": "not a TIFF", **dict.fromkeys([bytes(garbled), *cut_off], "damaged")}
    for data, cause in causes.items():
        with pytest.raises(Unreadable, match=cause):
            decode(data)
    assert capfd.readouterr().err == ""


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
def test_mutated_files_decode_or_are_unreadable(capfd):
    rng, refused = random.Random(0), 0
    for make in LOSSLESS.values():
        _, data = make()
        for _ in range(8):
            mutant = bytearray(data)
            for _ in range(4):
                mutant[rng.randrange(rng.choice([150, len(data)]))] = rng.randrange(256)
            try:
                assert decode(bytes(mutant)).pixels.ndim == 2
            except Unreadable:
                refused += 1
    assert refused
    assert capfd.readouterr().err == ""


def test_threads_do_not_disturb_each_other():
    cases = [make() for make in LOSSLESS.values()] * 4
    with ThreadPoolExecutor(4) as pool:
        for (expected, _), page in zip(cases, pool.map(decode, [data for _, data in cases]), strict=True):
            np.testing.assert_array_equal(page.pixels, expected)


def test_real_scanner_files(shared_data):
    files = [file for file in (shared_data / "scans").iterdir() if file.suffix != ".txt"]
    pixels = {file.stem: decode(file.read_bytes()).pixels for file in files}
    assert len(pixels) == 33
    assert all(page.min() < page.max() for name, page in pixels.items() if name != "pillow-multipage")
    for first, *same in [
        ("moov-cheque-front-g4", "derived-cheque-front-back", "derived-cheque-g4-minisblack"),
        ("libtiff-miniswhite-1c-1b", "libtiff-palette-1c-1b"),
    ]:
        assert all(np.array_equal(pixels[first], pixels[name]) for name in same)
    for turned in "pillow-g4_orientation_3", "pillow-g4_orientation_6":
        assert np.mean(pixels[turned] != pixels["pillow-g4_orientation_1"]) < 0.005
    grey, alpha = tifffile.imread(shared_data / "scans/libtiff-minisblack-2c-8b-alpha.tiff").astype(int)
    assert np.abs(pixels["libtiff-minisblack-2c-8b-alpha"] - np.minimum(grey + 255 - alpha, 255)).max() <= 2
