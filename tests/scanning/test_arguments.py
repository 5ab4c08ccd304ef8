"""What a program passes to the verbs."""

import datetime
import inspect
import io
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import paraph
from helpers import signature


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return signature(tmp_path_factory.mktemp("image"), 1, 20)


def grey(path):
    return np.asarray(Image.open(path))


FORMS = {
    "bytes": Path.read_bytes,
    "view": lambda path: memoryview(path.read_bytes()),
    "file": lambda path: io.BytesIO(path.read_bytes()),
    "pillow": Image.open,
    "colour pillow": lambda path: Image.open(path).convert("RGBA"),
    "array": grey,
    "channels": lambda path: np.dstack([grey(path)] * 3),
    "fractions": lambda path: grey(path) / 255,
    "wide numbers": lambda path: grey(path).astype(int)[..., None],
    "16 bits": lambda path: grey(path).astype(np.uint16) * 257,
}


@pytest.mark.parametrize("form", FORMS)
def test_an_image_in_memory_is_judged_as_its_file_is(enrolled, path, form):
    wanted = paraph.verify(enrolled, path, writer="writer-01")
    result = paraph.verify(enrolled, FORMS[form](path), writer="writer-01")
    assert (result.verdict, result.score, result.x1) == (wanted.verdict, wanted.score, wanted.x1)
    assert result.image_sha256 == (wanted.image_sha256 if form in ("bytes", "view", "file") else None)
    assert paraph.identify(enrolled, FORMS[form](path)) == paraph.identify(enrolled, path)


def test_a_pillow_image_is_turned_upright_explained_and_left_alone(enrolled, path, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(path).rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    image = Image.open(tmp_path / "turned.png")
    size = image.size
    result = paraph.verify(enrolled, image, writer="writer-01", explain=tmp_path / "why.png")
    assert result.score == paraph.verify(enrolled, path, writer="writer-01").score
    assert image.size == size and (tmp_path / "why.png").exists()


def test_bytes_that_are_no_image_are_a_verdict(enrolled):
    assert paraph.verify(enrolled, b"no image", writer="writer-01").verdict == "unreadable"


@pytest.mark.parametrize(
    ("name", "given", "taken"),
    [
        ("account", 1001, "1001"),
        ("account", np.float64(1001), "1001"),
        ("serial", np.int64(7), "7"),
        ("amount", "180.10", Decimal("180.10")),
        ("amount", np.int32(180), Decimal(180)),
        ("date", "2026-03-05", datetime.date(2026, 3, 5)),
        ("date", pd.Timestamp("2026-03-05 09:30"), datetime.date(2026, 3, 5)),
        ("date", np.datetime64("2026-03-05"), datetime.date(2026, 3, 5)),
        ("budget", "5", 5),
        ("page", "1", 1),
    ],
)
def test_a_value_of_another_type_is_converted(enrolled, path, name, given, taken):
    assert getattr(paraph.verify(enrolled, path, writer="writer-01", **{name: given}), name) == taken


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("image", 7),
        ("image", io.StringIO("text")),
        ("image", np.zeros(5)),
        ("image", np.zeros((3, 90, 90))),
        ("image", np.full((90, 90), np.nan)),
        ("date", "05/03/2026"),
        ("date", 20260305),
        ("date", pd.NaT),
        ("account", ["1001"]),
        ("account", float("nan")),
        ("account", pd.NA),
        ("amount", "a lot"),
        ("box", (1, 2, 3)),
        ("box", "1,2,3,4"),
        ("region", 0.5),
        ("budget", {0: "some"}),
        ("model_version", "last"),
    ],
)
def test_a_value_that_cannot_be_converted_is_named(enrolled, path, name, given):
    with pytest.raises(paraph.ParaphError, match=f"`{name}`"):
        paraph.verify(enrolled, **{"image": path, "writer": "writer-01", name: given})


@pytest.mark.parametrize(
    "verb", [name for name in paraph.__all__ if inspect.isfunction(getattr(paraph, name))]
)
def test_every_verb_checks_its_arguments_before_any_work(verb):
    first, *others = inspect.signature(getattr(paraph, verb)).parameters.values()
    needed = {one.name: "x" for one in others if one.kind == one.POSITIONAL_OR_KEYWORD}
    with pytest.raises(paraph.ParaphError, match=f"`{first.name}`"):
        getattr(paraph, verb)(object(), **needed)


def test_text_is_not_taken_for_a_list_of_its_letters(enrolled):
    with pytest.raises(paraph.ParaphError, match=r"`writers`.*list"):
        paraph.rescore(enrolled, writers="007")
