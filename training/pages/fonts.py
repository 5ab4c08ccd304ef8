"""Openly licensed fonts, and text set in them."""

import io
import subprocess
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont, features

from paraph.types import Pixels

FOLDER = Path(__file__).parents[2] / ".tools" / "fonts"
_FAMILIES: dict[str, dict[str, list[str]]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def fetch() -> None:
    """Install the families with npm, unless they are there."""
    if not features.check("raqm"):
        raise SystemExit("Pillow cannot join Arabic or Devanagari letters here. Install libfribidi.")
    families = sorted({name for use in _FAMILIES.values() for names in use.values() for name in names})
    if not all(_files(family).is_dir() for family in families):
        packages = [f"@fontsource/{family}" for family in families]
        options = ["--prefix", str(FOLDER), "--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(["npm", "install", *options, *packages], check=True)


def _files(family: str) -> Path:
    return FOLDER / "node_modules" / "@fontsource" / family.split("@")[0] / "files"


@cache
def faces(use: str, script: str) -> list[Path]:
    """The font files for a use: the regular faces, and for print also the bold and italic ones."""
    styles = ("400-normal", "400-normal", "700-normal", "400-italic") if use == "print" else ("400-normal",)
    files = (
        _files(family) / f"{family.split('@')[0]}-{script}-{style}.woff"
        for family in _FAMILIES[use][script]
        for style in styles
    )
    return [file for file in files if file.exists()]


@cache
def characters(face: Path) -> str:
    return "".join(map(chr, sorted(TTFont(face).getBestCmap())))


@cache
def _font(face: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(face.read_bytes()), size)


def typeset(text: str, face: Path, size: int, outline: int = 0) -> tuple[Pixels, int]:
    """The ink of `text`, cropped, and the row of its baseline. With an `outline` the letters are hollow."""
    font = _font(face, size)
    x0, y0, x1, y1 = map(int, font.getbbox(text, anchor="ls", stroke_width=outline))
    image = Image.new("L", (x1 - x0 + 2, y1 - y0 + 2))
    ImageDraw.Draw(image).text(
        (1 - x0, 1 - y0), text, 0 if outline else 255, font, "ls", stroke_width=outline, stroke_fill=255
    )
    return np.asarray(image), 1 - y0
