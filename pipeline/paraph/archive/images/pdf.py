"""Scanned PDF pages, drawn at the resolution of their scan so that every pixel survives."""

import math
import threading
from contextlib import closing
from itertools import islice

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from paraph.archive.images.page import Page, check_jpeg_is_whole, check_page, check_size
from paraph.archive.limits import MAX_PDF_OBJECTS
from paraph.errors import Unreadable
from paraph.types import Pixels

_PDFIUM = threading.Lock()  # It allows one caller at a time, even on different documents.
_POINTS_PER_INCH = 72
#: For a page that is more than one scan: layers, strips, or text and drawings.
_COMPOSED_DPI = 300
#: In pixels. PDFium rounds an image's place outwards, and would resample one that overshoots by a hair.
_INSET = 0.02
_WHITE = (255, 255, 255, 255)


def read_pdf(data: bytes, page: int) -> Page:
    with _PDFIUM, closing(_open(data)) as document:
        check_page(page, len(document))
        sheet = document[page - 1]
        scan = _only_scan(sheet)
        size = _crop_to(scan, sheet) if scan else None
        width, height = sheet.get_size()
        if size is None:
            size = (
                math.ceil(width * _COMPOSED_DPI / _POINTS_PER_INCH),
                math.ceil(height * _COMPOSED_DPI / _POINTS_PER_INCH),
            )
        check_size(*size)
        pixels = _draw(sheet, *size)
        if scan and "DCTDecode" in scan.get_filters():
            check_jpeg_is_whole(pixels)
        return Page.squared(pixels, (size[0] / width) / (size[1] / height), len(document))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("The PDF needs a password. Save it without one.") from error
        raise


def _only_scan(sheet: pdfium.PdfPage) -> pdfium.PdfImage | None:
    """The page's image, if it shows nothing else. The hidden text that OCR adds does not count."""
    parts = list(islice(sheet.get_objects(), MAX_PDF_OBJECTS + 1))
    if len(parts) > MAX_PDF_OBJECTS:
        raise Unreadable(f"The page has more objects than the limit of {MAX_PDF_OBJECTS:,}.")
    shown = [part for part in parts if part.type != raw.FPDF_PAGEOBJ_FORM and not _is_hidden_text(part)]
    images = [part for part in shown if part.type == raw.FPDF_PAGEOBJ_IMAGE]
    for image in images:
        check_size(*image.get_px_size())
    return images[0] if len(shown) == len(images) == 1 else None


def _is_hidden_text(part: pdfium.PdfObject) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(part) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _crop_to(scan: pdfium.PdfImage, sheet: pdfium.PdfPage) -> tuple[int, int] | None:
    """Cut the page's margins away, and return the upright scan's size. None if the scan lies askew."""
    matrix, part = scan.get_matrix(), scan
    while part := part.container:
        matrix = matrix.multiply(part.get_matrix())
    across, down = scan.get_px_size()
    if math.isclose(abs(matrix.a) + abs(matrix.d), 0, abs_tol=1e-3):
        across, down = down, across
    elif not math.isclose(abs(matrix.b) + abs(matrix.c), 0, abs_tol=1e-3):
        return None
    left, bottom, right, top = matrix.on_rect(0, 0, 1, 1)
    x0, y0, x1, y1 = sheet.get_bbox()
    x0, y0, x1, y1 = max(x0, left), max(y0, bottom), min(x1, right), min(y1, top)
    if x0 >= x1 or y0 >= y1:
        return None
    sheet.set_cropbox(x0, y0, x1, y1)
    across, down = round(across * (x1 - x0) / (right - left)), round(down * (y1 - y0) / (top - bottom))
    return (down, across) if sheet.get_rotation() % 180 else (across, down)


def _draw(sheet: pdfium.PdfPage, across: int, down: int) -> Pixels:
    width, height = sheet.get_size()
    matrix = raw.FS_MATRIX((across - 2 * _INSET) / width, 0, 0, (down - 2 * _INSET) / height, _INSET, _INSET)
    with closing(pdfium.PdfBitmap.new_native(across, down, raw.FPDFBitmap_BGRx)) as bitmap:
        bitmap.fill_rect(_WHITE, 0, 0, across, down)
        raw.FPDF_RenderPageBitmapWithMatrix(
            bitmap, sheet, matrix, raw.FS_RECTF(0, 0, across, down), raw.FPDF_ANNOT
        )
        # Pillow turns colour to grey here too, so that a PDF and a PNG of one scan agree exactly.
        colour = Image.frombytes("RGB", (across, down), bitmap.buffer, "raw", "BGRX")
    return np.array(colour.convert("L"))
