"""From the trials to each writer's shift and to the thresholds. Only histograms reach the driver."""

from dataclasses import dataclass

import numpy as np

from paraph.methods.mixture import Mixture, histogram
from paraph.methods.shifts import BETWEEN, Histories
from paraph.methods.tail import Curve
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.keys import writer_key
from paraph.store.scratch import TRIALS
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import SHIFTS, Shift
from paraph.store.versions import ModelVersion
from paraph.types import Floats
from paraph.workspace.writers import model_rows

#: A smaller shift is not worth a row.
_LEAST_SHIFT = 0.02


@dataclass(frozen=True)
class Fit:
    #: At `tail.LEVELS`.
    thresholds: Floats
    #: The estimated share of forgeries among the items.
    forged: float
    #: Not yet committed.
    shifts: list[Segment]


def fit_trials(session: Session, trials: list[Segment], version: ModelVersion) -> Fit:
    """The shifts are tagged for `version`."""
    parts = [part for part in align(session, TRIALS.full, trials) if part.segments]
    curve = Mixture.fit(np.sum(session.map("count-scores", _count, parts), axis=0)).curve
    between = BETWEEN[np.sum(session.map("compare-writers", _likelihoods, parts, curve), axis=0).argmax()]
    shifted = session.map("shift-writers", _shift, parts, curve, between, version)
    counts = np.sum([counts for counts, _ in shifted], axis=0)
    mixture = Mixture.fit(counts)
    forged = 1 - float(mixture.genuine(counts).sum() / counts.sum())
    return Fit(mixture.thresholds(counts), forged, [segment for _, some in shifted for segment in some])


def _read(store: Store, part: Part, curve: Curve) -> tuple[list[str], Histories]:
    rows = store.read(TRIALS, part.span, among=part.segments).sort_by(
        [("key", "ascending"), ("score", "ascending")]
    )
    names, writers = np.unique(rows["writer"].to_numpy(), return_inverse=True)
    return names.tolist(), Histories(writers, rows["score"].to_numpy(), rows["decision"].to_numpy(), curve)


def _count(store: Store, part: Part) -> Floats:
    rows = store.read(TRIALS, part.span, among=part.segments, columns=["score", "decision"])
    return histogram(rows["score"].to_numpy(), rows["decision"].to_numpy())


def _likelihoods(store: Store, part: Part, curve: Curve) -> Floats:
    return _read(store, part, curve)[1].likelihoods()


def _shift(
    store: Store, part: Part, curve: Curve, between: float, version: ModelVersion
) -> tuple[Floats, list[Segment]]:
    """The histogram of the shifted scores, and the shifts."""
    names, histories = _read(store, part, curve)
    by_writer, by_item = histories.shifts(between)
    learnt = {row.writer: row.trained_on for row in model_rows(store, version, set(map(writer_key, names)))}
    rows = [
        Shift(key=writer_key(name), writer=name, trained_on=learnt[name], shift=round(shift, 3))
        for name, shift in zip(names, by_writer.tolist(), strict=True)
        if abs(shift) >= _LEAST_SHIFT
    ]
    counts = histogram(histories.scores - by_item, histories.decisions, histories.weights(between))
    return counts, store.write(SHIFTS, rows, tag=version.shifts, scratch=True)
