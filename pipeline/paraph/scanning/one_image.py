"""The verbs that look at one image, at once and without a cluster. They store nothing."""

import datetime
import io
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.items import Item
from paraph.checks.budget import Budget, band_for, bands, by_amount
from paraph.errors import ParaphError, Unreadable
from paraph.examination import Examination, examine
from paraph.options import Search
from paraph.places import Location, Place
from paraph.scanning.judge import Questioned, judge
from paraph.store.columns import to_columns, to_rows
from paraph.store.scratch import Job
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import VerdictRow
from paraph.store.versions import Settings, version
from paraph.types import Box
from paraph.verdicts import Result
from paraph.workspace.basis import load_basis
from paraph.workspace.ranking import Candidate, gallery, recognised
from paraph.workspace.results import as_results
from paraph.workspace.signatures import signature_rows


@dataclass(frozen=True)
class Identification:
    #: None is nobody.
    writer: str | None
    candidates: list[Candidate]
    threshold: float
    detail: str


@without_lease
def verify(
    workspace: Location,
    image: Location,
    *,
    writer: str | None = None,
    account: str | None = None,
    routing: str | None = None,
    serial: str | None = None,
    amount: Decimal | float | None = None,
    date: datetime.date | None = None,
    page: int | None = None,
    box: Sequence[int] | None = None,
    layout: str = "auto",
    region: Sequence[float] | None = None,
    budget: Budget | None = None,
    model_version: int | None = None,
    explain: Location | None = None,
) -> Result:
    """The verdict that a scan would give. `explain` is a PNG file to draw each step of the search in."""
    if not (writer or account):
        raise ParaphError("Say whose signature it claims to be: give a writer or an account.")
    if amount is not None and not amount >= 0:
        raise ParaphError(f"An amount is at least 0, not {amount}.")
    store, search = Store.open(Place.of(workspace)), Search.of(layout, region)
    models, settings = version(store.snapshot, model_version), Settings.of(store.snapshot)
    basis, cents = load_basis(store, models), None if amount is None else Decimal(f"{amount:.2f}")
    item = _item(image, page, box)._replace(
        writer=writer, account=account, routing=routing, serial=serial, amount=cents, date=date
    )
    data, seen = _look(item, search)
    if explain and seen.image:
        _explain(data, item, search, Place.of(explain))

    job, inks = Job(item=item, search=search), [one.ink for one in seen.signatures]
    rows = signature_rows(job, seen, datetime.datetime.now(datetime.UTC).isoformat(), settings.accounts)
    features = [] if seen.problem else list(map(basis.extract, inks))
    questioned = Questioned(job, rows, features, lambda row: inks[row.index])
    verdicts = judge(store, models, by_amount(budget, settings.budget), [questioned])
    return to_rows(Result, as_results(to_columns(VerdictRow, verdicts)))[0]


@without_lease
def identify(
    workspace: Location,
    image: Location,
    *,
    top: int = 5,
    page: int | None = None,
    box: Sequence[int] | None = None,
    layout: str = "auto",
    region: Sequence[float] | None = None,
    model_version: int | None = None,
) -> Identification:
    """The `top` likeliest writers of a signature, and which of them it would pass as, if any."""
    store = Store.open(Place.of(workspace))
    models = version(store.snapshot, model_version)
    basis = load_basis(store, models)
    threshold = band_for(Decimal(0), bands(Settings.of(store.snapshot).budget, basis.calibration)).threshold
    _, seen = _look(_item(image, page, box), Search.of(layout, region))
    if seen.problem:
        return Identification(None, [], threshold, seen.detail)
    signatures = [(basis.extract(one.ink), one.ink.from_cheque) for one in seen.signatures]
    (candidates,) = gallery(store, models).rank([signatures])
    writer = recognised(basis.method, candidates, threshold)
    nobody = seen.detail or "No one writer fits the signature."
    detail = f"The signature is like writer {writer}'s." if writer else nobody
    return Identification(writer, candidates[:top], threshold, detail)


def _item(image: Location, page: int | None, box: Sequence[int] | None) -> Item:
    source = Place.of(image).url
    return Item(item=source, source=source, page=page, box=Box(*box) if box else None)


def _look(item: Item, search: Search) -> tuple[bytes, Examination]:
    (data,) = fetch([item])
    if isinstance(data, Unreadable):
        raise ParaphError(f"{item.source}: {data}")
    return data, examine(data, item.page, item.box, search)


def _explain(data: bytes, item: Item, search: Search, place: Place) -> None:
    from paraph.finding.explain import explain

    sheet, picture = decode(data, item.page), io.BytesIO()
    explain(sheet.pixels, **search.options(item.box and sheet.from_source(item.box))).save(picture, "PNG")
    place.write(picture.getvalue())
