"""The verbs that look at one image, at once and without a cluster. They store nothing."""

import datetime
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from paraph.archive.fetch import fetch
from paraph.archive.images.decode import decode
from paraph.archive.items import Item
from paraph.checks.budget import Budget, band_for, bands, by_amount
from paraph.errors import ParaphError, Unreadable
from paraph.examination import Examination, Search, examine
from paraph.places import Location, Place
from paraph.scanning.judge import Case, judge, signature_row
from paraph.store.columns import to_columns, to_rows
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import Entry
from paraph.store.versions import Settings, version
from paraph.types import Box
from paraph.verdicts import Result
from paraph.workspace.basis import load_basis
from paraph.workspace.ranking import Candidate, gallery, recognised
from paraph.workspace.results import as_results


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
    store, search = Store.open(Place.of(workspace)), Search(layout, region)
    models, settings = version(store.snapshot, model_version), Settings.of(store.snapshot)
    entry = replace(_entry(image, page, box), writer=writer, account=account, routing=routing)
    entry.serial, entry.date = serial, date
    entry.amount = None if amount is None else Decimal(f"{amount:.2f}")
    data, seen = _look(entry, search)
    if explain and seen.image:
        _explain(data, entry, search, Place.of(explain))

    basis, ink = load_basis(store, models), seen.ink
    now = datetime.datetime.now(datetime.UTC).isoformat()
    features = basis.method.extract(basis.vocabulary, ink) if ink else None
    case = Case(entry, signature_row(entry, seen, now, settings.accounts), features, lambda: ink)
    judge(store, models, by_amount(budget, settings.budget), [case])
    return to_rows(Result, as_results(to_columns(Entry, [entry])))[0]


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
    _, seen = _look(_entry(image, page, box), Search(layout, region))
    if seen.ink is None:
        return Identification(None, [], threshold, seen.detail)
    features = basis.method.extract(basis.vocabulary, seen.ink)
    (candidates,) = gallery(store, models).rank([features], [seen.ink.from_cheque])
    writer = recognised(basis.method, candidates, threshold)
    detail = f"The signature is like writer {writer}'s." if writer else "No one writer fits the signature."
    return Identification(writer, candidates[:top], threshold, detail)


def _entry(image: Location, page: int | None, box: Sequence[int] | None) -> Entry:
    source = Place.of(image).url
    return Entry(item=source, source=source, page=page, box=Box(*box) if box else None)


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
