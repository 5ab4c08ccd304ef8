"""The verb that fits the thresholds to the stored items."""

import datetime
import logging
from dataclasses import dataclass, field, replace
from typing import Unpack

from paraph.arguments import converting
from paraph.calibrating.fit import fit_trials
from paraph.calibrating.trials import TRIED, try_items
from paraph.checks.budget import bands
from paraph.enrolment.train import update_models
from paraph.errors import ParaphError
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.runtime.batch import session
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches, merge
from paraph.scanning.score import batch_size, in_tasks
from paraph.scanning.select import select
from paraph.store.runs import new_run
from paraph.store.scratch import JOBS
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import SHIFTS
from paraph.store.versions import ModelVersion, Settings, version
from paraph.verdicts import Band
from paraph.workspace.basis import load_basis
from paraph.workspace.selection import Selection

_LEAST_ITEMS = 200
#: Past either of these, something is wrong that lower thresholds would only hide from the analysts.
_MOST_FORGED, _LOWEST_MEDIAN = 0.15, -2.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Calibration:
    #: The version that scans now use. It is the one before if a warning says why.
    model_version: int
    #: Those whose scores were used.
    items: int
    #: The workspace's budget, with its thresholds before and now.
    bands_before: list[Band]
    bands: list[Band]
    #: The percentage of the items that seem to be forgeries, and how many writers have a mark of their own.
    forged: float | None = None
    writers: int = 0
    warnings: list[str] = field(default_factory=list)


@converting
def calibrate(
    workspace: Location,
    *,
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    **cluster: Unpack[ClusterOptions],
) -> Calibration:
    """Make a model version under which the review budget is true of the stored items, or of those dates'."""
    place, selection = Place.of(workspace), Selection(verdicts=TRIED, since=since, until=until)
    method = version(Store.open(place).snapshot).make_method()
    if method.fixed_threshold is not None:
        raise ParaphError(f"The {method.name} method has its paper's fixed threshold, and no budget.")
    with session(place, new_run("calibrate", "models"), cluster) as work:
        # The new version would include whatever an interrupted run has trained, so that is finished first.
        update_models(work, Settings.of(work.store.snapshot).make_method())
        result = _calibrate(work, version(work.store.snapshot), selection)
    for warning in result.warnings:
        logger.warning("%s", warning)
    return result


def _calibrate(work: Session, before: ModelVersion, selection: Selection) -> Calibration:
    trials, old = _trials(work, replace(before, calibrated=0, thresholds=[]), selection), _bands(work, before)
    result = Calibration(before.number, rows_in(trials), old, old)
    if result.items < _LEAST_ITEMS:
        why = f"it takes {_LEAST_ITEMS} stored items with a score, and there are {result.items}"
        return replace(result, warnings=[f"Nothing was calibrated: {why}."])

    number = work.store.snapshot.facts["versions"] + 1
    after = replace(before, number=number, calibrated=number, run=work.run.name)
    fit = fit_trials(work, trials, after)
    result = replace(result, forged=round(100 * fit.forged, 1))
    if fit.forged > _MOST_FORGED or fit.thresholds[-1] < _LOWEST_MEDIAN:
        why = "too many of the items score as forgeries do. Check the references and the images"
        return replace(result, warnings=[f"Nothing was calibrated: {why}."])

    after = replace(after, thresholds=fit.thresholds.round(4).tolist())
    shifts = merge(work, SHIFTS, fit.shifts) if fit.shifts else []
    work.run.commit(shifts, facts=after.fact() | {"versions": number, "current": number})
    return replace(result, model_version=number, bands=_bands(work, after), writers=rows_in(shifts))


def _trials(work: Session, models: ModelVersion, selection: Selection) -> list[Segment]:
    jobs = select(work, selection)
    tasks = in_tasks(work, batches(work, JOBS, jobs, batch_size(work, jobs)))
    return work.commit_each("try-items", try_items, tasks, models, unit="items")


def _bands(work: Session, models: ModelVersion) -> list[Band]:
    calibration = load_basis(work.store, models, ("calibration",)).calibration
    return bands(Settings.of(work.store.snapshot).budget, calibration)
