"""`python -m training.fusion` fits the table in `paraph.methods.fused.weights` to labelled sets."""

from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from paraph.methods.fused.weights import Opinions, terms
from paraph.methods.metrics import equal_error_rate
from paraph.types import Floats
from training.trials import Trials, trials_of

_NAMES = Opinions._fields[:-1]
#: This says nothing of who signed. It brings the scores of an unusual workspace back to the usual level.
_CORRECTS = np.isin(_NAMES, "detail")
#: These are 0 for a usual genuine signature, whatever the sets have.
_AT_ZERO = _CORRECTS | np.isin(_NAMES, "pen")
#: A stranger who passes needs no skill, and so is the likelier loss.
_WEIGHTS = {"genuine": 1.0, "skilled": 1.0, "random": 2.0}


@click.command()
@click.argument("sets", nargs=-1, required=True)
@click.option("--writers", default=30, show_default=True, help="How many of each set to use.")
def main(sets: tuple[str, ...], writers: int) -> None:
    """Print each set's errors with weights from the others, and then the table from all.

    Sets that share their writers are left out together: join them with a comma.
    """
    report([[trials_of(Path(folder), writers) for folder in group.split(",")] for group in sets])


def report(groups: list[list[Trials]]) -> None:
    for group in groups if len(groups) > 1 else ():
        table = fit([trials for other in groups if other is not group for trials in other])
        for trials in group:
            rates = (f"{count}: {rate:.1f}%" for count, rate in error_rates(table, trials).items())
            click.echo(f"{trials.name}, equal error rate by references: {', '.join(rates)}")
    for name, row in zip(_NAMES, fit([one for group in groups for one in group]), strict=True):
        click.echo(f"{row.round(3).tolist()},  # {name}")


def error_rates(table: Floats, trials: Trials) -> dict[int, float]:
    """By the number of references; against imitations or, in a set without any, against strangers."""
    scores = terms(table * ~_CORRECTS[:, None], trials.opinions, trials.references).sum(axis=1)
    kinds = "genuine", "skilled" if "skilled" in trials.truths else "random"
    given = {int(count): trials.is_as_given & (trials.references == count) for count in trials.references}
    return {
        count: equal_error_rate(*(scores[chosen & (trials.truths == kind)] for kind in kinds))
        for count, chosen in sorted(given.items())
    }


def fit(sets: list[Trials]) -> Floats:
    every = Trials.joined(sets)
    is_genuine, scarcity = every.truths == "genuine", every.references**-0.5
    usual = is_genuine & every.is_as_given
    table = np.array([[*_line(scarcity[usual], column[usual]), 1, 0] for column in every.opinions.T])
    table[_AT_ZERO, :2] = 0
    surprises = terms(table, every.opinions, every.references)
    origins = np.repeat(np.arange(len(sets)), [len(one.truths) for one in sets])
    table[:, 2:] = _telling_weights(every, surprises * ~_CORRECTS, origins)

    # A cell is one set with one number of references. Its genuine signatures get a standard deviation of 1.
    counts, cells = np.unique(every.references), np.column_stack([origins, every.references])
    cells = np.unique(cells, axis=0, return_inverse=True)[1]
    scores = terms(table, every.opinions, every.references)[:, ~_AT_ZERO].sum(axis=1)
    centres = np.bincount(cells, scores * usual) / np.bincount(cells, usual)
    errors = scores - centres[cells]
    odd = is_genuine & ~every.is_as_given
    causes = surprises[odd][:, _CORRECTS]
    cures = np.linalg.lstsq(np.hstack([causes, causes * scarcity[odd, None]]), -errors[odd])[0]
    table[_CORRECTS, 2:] = cures.reshape(2, -1).T
    spreads = np.array([errors[usual & (every.references == count)].std() for count in counts])
    weights = (table[:, 2:3] + table[:, 3:] * counts**-0.5) / spreads
    table[:, 2:] = [_line(counts**-0.5, row) for row in weights]
    return table


def _telling_weights(trials: Trials, surprises: Floats, origins: NDArray[np.int64]) -> Floats:
    """Lines (parts, 2) by logistic regression. Each set has its own threshold, as a calibrated bank has."""
    given, spreads = trials.is_as_given, surprises.std(axis=0) + 1e-9
    columns = np.hstack([surprises / spreads, 10 * np.eye(origins.max() + 1)[origins]])[given]
    scarcity = trials.references[given, None] ** -0.5
    model = LogisticRegression(max_iter=1000).fit(
        np.hstack([columns, columns * (scarcity - scarcity.mean())]),
        trials.truths[given] == "genuine",
        sample_weight=list(map(_WEIGHTS.get, trials.truths[given])),
    )
    usual, slopes = model.coef_.reshape(2, -1)[:, : len(spreads)] / spreads
    return np.column_stack([usual - slopes * scarcity.mean(), slopes])


def _line(scarcity: Floats, values: Floats) -> Floats:
    if not (is_known := ~np.isnan(values)).any():
        return np.zeros(2)
    return np.polynomial.polynomial.polyfit(scarcity[is_known], values[is_known], 1)


if __name__ == "__main__":
    main()
