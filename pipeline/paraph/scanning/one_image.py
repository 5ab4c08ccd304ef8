"""The verbs that look at one image, at once and without a cluster. They store nothing of it."""

import datetime
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from paraph.archive.fetch import check_file_size, fetch
from paraph.archive.images.decode import decode
from paraph.archive.images.in_memory import InMemory, held_image
from paraph.archive.images.page import Page
from paraph.archive.items import Item
from paraph.archive.limits import LARGEST_AMOUNT
from paraph.arguments import converting
from paraph.checks.budget import Budget, band_for, bands, by_amount
from paraph.errors import ParaphError, Unreadable
from paraph.examination import Examination, examine
from paraph.options import Search
from paraph.places import Location, Place
from paraph.scanning.judge import judge
from paraph.scanning.questioned import Questioned
from paraph.store.columns import to_columns, to_rows
from paraph.store.scratch import Job
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import VerdictRow
from paraph.store.versions import Settings, version
from paraph.types import Box
from paraph.verdicts import Result
from paraph.workspace.basis import load_basis
from paraph.workspace.on_us import with_serials_apart
from paraph.workspace.ranking import Candidate, gallery, recognised
from paraph.workspace.results import as_results
from paraph.workspace.signatures import signature_rows

_MOST_UPGRADED = 2000  # writers


@dataclass(frozen=True)
class Identification:
    #: None is nobody.
    writer: str | None
    candidates: list[Candidate]
    threshold: float
    detail: str


@converting
def verify(
    workspace: Location,
    image: Location | InMemory,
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
    if amount is not None and not 0 <= amount < LARGEST_AMOUNT:
        raise ParaphError(f"An amount is at least 0 and has at most 15 digits, not {amount}.")
    store, search = _opened(Place.of(workspace), model_version), Search.of(layout, region)
    percentages = by_amount(budget, Settings.of(store.snapshot).budget)
    item, seen = _look(image, page, box, search, explain)
    cents = None if amount is None else Decimal(f"{amount:.2f}")
    item = item._replace(
        writer=writer, account=account, routing=routing, serial=serial, amount=cents, date=date
    )
    [item] = with_serials_apart(store, [item])
    return _judged(store, model_version, percentages, Job(item=item, search=search), seen)


@converting
def identify(
    workspace: Location,
    image: Location | InMemory,
    *,
    top: int = 5,
    page: int | None = None,
    box: Sequence[int] | None = None,
    layout: str = "auto",
    region: Sequence[float] | None = None,
    model_version: int | None = None,
) -> Identification:
    """The `top` likeliest writers of a signature, and which of them it would pass as, if any."""
    if top < 1:
        raise ParaphError(f"`top` is the number of candidates, at least 1, not {top}.")
    store = _opened(Place.of(workspace), model_version)
    return _identified(store, model_version, top, _look(image, page, box, Search.of(layout, region))[1])


def _opened(workspace: Place, model_version: int | None) -> Store:
    """An earlier release's models are first made again, unless there are so many that it takes a cluster."""
    store = Store.open(workspace)
    models = version(store.snapshot, model_version)
    if model_version is None and models.is_outdated and models.writers <= _MOST_UPGRADED:
        # Imported here, so that the usual call does not wait for Dask.
        from paraph.enrolment.upgrade import upgrade_models
        from paraph.runtime.cluster import in_this_process

        with in_this_process() as client:
            upgrade_models(workspace, client)
        return Store.open(workspace)
    return store


@without_lease
def _judged(
    store: Store, model_version: int | None, budget: Mapping[str, float], job: Job, seen: Examination
) -> Result:
    models, rule = version(store.snapshot, model_version), Settings.of(store.snapshot).accounts
    rows = signature_rows(job, seen, datetime.datetime.now(datetime.UTC).isoformat(), rule)
    inks = [one.ink for one in seen.both_readings]
    features = [] if seen.problem else [load_basis(store, models).extract(one.ink) for one in seen.signatures]
    verdicts = judge(store, models, budget, [Questioned.of(job, rows, features, lambda row: inks[row.index])])
    return to_rows(Result, as_results(to_columns(VerdictRow, verdicts)))[0]


@without_lease
def _identified(store: Store, model_version: int | None, top: int, seen: Examination) -> Identification:
    models = version(store.snapshot, model_version)
    basis = load_basis(store, models)
    threshold = band_for(Decimal(0), bands(Settings.of(store.snapshot).budget, basis.calibration)).threshold
    if seen.problem:
        return Identification(None, [], threshold, seen.detail)
    signatures = [(basis.extract(one.ink), one.ink.from_cheque) for one in seen.signatures]
    (candidates,) = gallery(store, models).rank([signatures])
    writer = recognised(basis.method, candidates, threshold)
    nobody = seen.detail or "No one writer fits the signature."
    detail = f"The signature is like writer {writer}'s." if writer else nobody
    return Identification(writer, candidates[:top], threshold, detail)


def _look(
    image: Location | InMemory,
    page: int | None,
    box: Sequence[int] | None,
    search: Search,
    explain: Location | None = None,
) -> tuple[Item, Examination]:
    if box and len(box) != len(Box._fields):
        raise ParaphError(f"`box` is four numbers, x0, y0, x1 and y1, not {box}.")
    source = Place.of(image).url if isinstance(image, str | os.PathLike | Place) else ""
    item = Item(source, source, page=page, box=Box(*box) if box else None)
    content = next(fetch([item])) if source else held_image(image)
    if isinstance(content, Unreadable):
        raise ParaphError(f"{source}: {content}")
    if isinstance(content, bytes):
        check_file_size(len(content))
    elif page not in (None, 1):
        raise ParaphError("`page` is for files. Give the pixels of that page instead.")
    seen = examine(content, page, item.box, search, seeks_pair=True)
    if seen.has_second_front:
        cause = Unreadable("The file's second page may be another cheque. Name the `page` to judge.")
        seen = Examination.unreadable(cause, seen.image_sha256)
    if explain and seen.image:
        _explain(decode(content, page), item.box, search, Place.of(explain))
    return item, seen


def _explain(page: Page, box: Box | None, search: Search, place: Place) -> None:
    from paraph.finding.explain import explain

    picture = io.BytesIO()
    explain(page.pixels, **search.options(box and page.from_source(box))).save(picture, "PNG")
    place.write(picture.getvalue())
