"""Whole synthetic archives: the demo's, and folders of signatures for tests and benchmarks."""

import csv
import datetime
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import cv2
import numpy as np
from PIL import Image

from paraph.places import Place
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import ROUTING, Entries, as_tiff, draw_cheque
from paraph.synthetic.signatures import draw_signature
from paraph.types import Pixels
from paraph.verdicts import Verdict

_WRITERS = range(1, 9)
#: The bank has named specimens of four writers. Of the others it has only their accounts' paid cheques.
_NAMED, _SPECIMENS, _PAID = (1, 2, 7, 8), 6, 8
# Two named writers share an account, and the second may sign only up to a limit.
_HOLDER, _DEPUTY, _DEPUTY_LIMIT = 7, 8, Decimal(2000)
#: Those who sign on another's account.
_JOINT = {6: 5, _DEPUTY: _HOLDER}
_STRANGER = 9
#: Writers and takes. Two are lifted from earlier cheques, and one from a reference.
_LIFTED = (2, 10), (6, 11), (4, 0)
_FIRST_SERIAL, _FIRST_DAY, _CHEQUES_A_DAY = 1001, datetime.date(2025, 3, 3), 8


@dataclass(frozen=True, slots=True)
class Truth:
    """What a demo cheque really is, and the verdict that it deserves."""

    kind: str
    verdict: Verdict


GENUINE = Truth("genuine", Verdict.MATCH)
IMITATION = Truth("imitation", Verdict.MISMATCH)
OTHER_WRITER = Truth("another's signature", Verdict.MISMATCH)
COPY = Truth("copied signature", Verdict.COPIED)
#: It comes in the same scan as its copy, so nothing tells which of the two is true.
ORIGINAL = Truth("original of a copy", Verdict.COPIED)
TWICE = Truth("presented twice", Verdict.DUPLICATE)
UNSIGNED = Truth("unsigned", Verdict.UNSIGNED)
TOO_DARK = Truth("scan too dark", Verdict.POOR_IMAGE)
BROKEN = Truth("broken file", Verdict.UNREADABLE)
UNKNOWN_ACCOUNT = Truth("unknown account", Verdict.UNKNOWN_WRITER)
OVER_LIMIT = Truth("over the signatory's limit", Verdict.OUTSIDE_MANDATE)


@dataclass(frozen=True, slots=True)
class DemoArchive:
    #: A cash letter of last year's cheques, which says nothing of who signed them.
    paid: Place
    #: A manifest of signature crops, with accounts and mandates.
    references: Place
    #: A folder with a sub-folder of TIFF files for each writer, and a cash letter.
    archive: Place
    #: By serial number, which only the two presentations of one cheque share.
    truths: dict[str, Truth]

    def truth_of(self, source: str, serial: str | None) -> Truth:
        """The truth about a report's row. A TIFF file states no serial, and is named by it."""
        return self.truths[serial or source.rpartition("/")[2].removesuffix(".tif")]


@dataclass(frozen=True, slots=True)
class _Cheque:
    truth: Truth
    writer: int  # whose cheque book it is from
    signature: Pixels | None


def writer_name(writer: int) -> str:
    return f"writer-{writer:02}"


def write_signatures(folder: Place, writers: range, takes: range, *, forged: bool = False) -> list[Place]:
    """Write each take as a PNG crop in its writer's sub-folder. Disjoint ranges can run in parallel."""
    places = []
    for writer in writers:
        for take in takes:
            place = folder / writer_name(writer) / f"{'forged' if forged else 'take'}-{take:02}.png"
            place.write(cv2.imencode(".png", draw_signature(writer, take, forged=forged))[1].tobytes())
            places.append(place)
    return places


def write_demo(folder: Place) -> DemoArchive:
    """Write what a bank has of eight writers, and a week of their cheques with every kind of fault."""
    demo = DemoArchive(folder / "paid.x937", _write_references(folder / "references"), folder / "archive", {})
    demo.paid.write(cash_letter(list(_paid_cheques())))
    filed, presented = list(_filed_cheques()), list(_presented_cheques())
    rng = np.random.default_rng(0)
    documents = []
    for index, cheque in enumerate([*presented, *filed, _Cheque(TWICE, 1, draw_signature(1, 14))]):
        amount = Decimal(int(rng.lognormal(10.3, 0.9)) % 190_000) / 100
        if cheque.truth.verdict in (Verdict.MISMATCH, Verdict.COPIED, Verdict.OUTSIDE_MANDATE):
            amount += _DEPUTY_LIMIT
        entries = Entries(
            account=_account(cheque.writer),
            serial=str(_FIRST_SERIAL + index),
            amount=amount,
            date=_FIRST_DAY + datetime.timedelta(index // _CHEQUES_A_DAY),
        )
        demo.truths[entries.serial] = cheque.truth
        image = _scan(cheque, entries)
        if index < len(presented):
            documents.append(Document(entries, image))
        elif cheque.truth == TWICE:
            again = replace(entries, date=entries.date + datetime.timedelta(1))
            documents += [Document(entries, image), Document(again, _scan(cheque, again))]
        else:
            (demo.archive / writer_name(cheque.writer) / f"{entries.serial}.tif").write(image)
    (demo.archive / "cash-letter.x937").write(cash_letter(documents, ebcdic=True))
    return demo


def _paid_cheques() -> Iterator[Document]:
    """A stranger's cheque has slipped in among them."""
    unnamed = [writer for writer in _WRITERS if writer not in _NAMED]
    cheques = [
        _Cheque(GENUINE, writer, draw_signature(writer, take)) for take in range(_PAID) for writer in unnamed
    ]
    cheques.insert(len(cheques) // 2, _Cheque(OTHER_WRITER, unnamed[0], draw_signature(_STRANGER, 0)))
    for index, cheque in enumerate(cheques):
        day = _FIRST_DAY - datetime.timedelta(11 * (len(cheques) - index))
        entries = Entries(
            account=_account(cheque.writer), serial=str(501 + index), amount=Decimal(40 + 7 * index), date=day
        )
        yield Document(entries, _scan(cheque, entries))


def _presented_cheques() -> Iterator[_Cheque]:
    """The cash letter's cheques, earliest first."""
    for take in range(10, 14):
        for writer in _WRITERS:
            yield _Cheque(
                ORIGINAL if (writer, take) in _LIFTED else GENUINE, writer, draw_signature(writer, take)
            )
    for writer in (1, 3, 5, _HOLDER):
        yield _Cheque(IMITATION, writer, draw_signature(writer, 0, forged=True))
    yield _Cheque(OTHER_WRITER, 2, draw_signature(_STRANGER, 10))
    yield _Cheque(UNSIGNED, 4, None)
    yield _Cheque(UNKNOWN_ACCOUNT, _STRANGER, draw_signature(_STRANGER, 11))
    yield _Cheque(OVER_LIMIT, _DEPUTY, draw_signature(_DEPUTY, 14))
    for writer, take in _LIFTED:
        yield _Cheque(COPY, writer, draw_signature(writer, take))


def _filed_cheques() -> Iterator[_Cheque]:
    """The cheques that are stored as files. Their folders name their writers, and they state no amount."""
    for writer in (1, 2):
        for take in range(20, 32):
            yield _Cheque(GENUINE, writer, draw_signature(writer, take))
    for writer in (1, 2):
        yield _Cheque(IMITATION, writer, draw_signature(writer, 1, forged=True))
    yield _Cheque(TOO_DARK, 2, draw_signature(2, 32))
    yield _Cheque(BROKEN, 2, draw_signature(2, 33))


def _scan(cheque: _Cheque, entries: Entries) -> bytes:
    # Each account has its own cheque book, all of US designs, and a counterfeiter prints on other stock.
    design = 3 * int(entries.account[-2:]) + (cheque.truth == COPY)
    page, _ = draw_cheque(cheque.signature, design, int(entries.serial), entries=entries)
    if cheque.truth == TOO_DARK:
        shadow = Image.linear_gradient("L").resize(page.shape[::-1])
        page = page * (np.random.default_rng(0).integers(280, size=page.shape) > np.asarray(shadow))
    image = as_tiff(page)
    return image[: len(image) // 2] if cheque.truth == BROKEN else image


def _account(writer: int) -> str:
    return f"55500000{_JOINT.get(writer, writer):02}"


def _write_references(folder: Place) -> Place:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["path", "writer", "account", "routing", "limit"])
    for writer in _NAMED:
        name, limit = writer_name(writer), _DEPUTY_LIMIT if writer == _DEPUTY else ""
        for place in write_signatures(folder, range(writer, writer + 1), range(_SPECIMENS)):
            table.writerow([f"{name}/{place.name}", name, _account(writer), ROUTING, limit])
    manifest = folder / "references.csv"
    manifest.write(text.getvalue().encode())
    return manifest
