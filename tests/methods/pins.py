"""What each method gives for fixed ink. `python -m methods.pins`, run in `tests`, pins a new version."""

import json
from collections import defaultdict
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from helpers import format_1, opened
from paraph.methods.calibration import calibrate, make_specimen, standardise, trial
from paraph.methods.registry import DEFAULT_METHOD, METHODS, make_method
from paraph.store.tables import BASES, FEATURES, REFERENCES, SIGNATURES

FILE = Path(__file__).with_name("pins.json")


@cache
def stored():
    """Inks by writer or account; the default method's vocabulary; and its specimens by writer.

    They are frozen, so that neither the finder nor the generator moves a pin.
    """
    with TemporaryDirectory() as folder:
        store = opened(format_1(Path(folder)))
        rows = [row for kind in (REFERENCES, SIGNATURES) for row in store.current(kind) if row.content]
        rows.sort(key=lambda row: (row.key, row.content))
        inks = _by_key(rows, store.inks(rows))
        rescanned = [row for row in store.current(FEATURES) if row.variant == 1]
        rows = sorted(store.current(FEATURES), key=lambda row: row.variant)
        views = defaultdict(dict)
        for row, view in zip(rows, store.records(rows), strict=True):
            views[row.content][row.variant] = view
        # Format 1 has no halves, so the views of other references stand in for them.
        whole = [list(views[row.content].values()) for row in rescanned]
        specimens = [own + whole[index - 5][:2] for index, own in enumerate(whole)]
        (vocabulary,) = store.records([part for part in store.current(BASES) if part.part == "vocabulary"])
        return inks, vocabulary, _by_key(rescanned, specimens)


def _by_key(rows, values):
    groups = groupby(zip(rows, values, strict=True), lambda pair: pair[0].key)
    return [[value for _, value in islice(own, 4)] for _, own in groups]


def versions(method):
    """The names of the pins for a method's features and for its scores."""
    features = f"{method.name} extractor {method.extractor_version}"
    return features, f"{features} scorer {method.scorer_version} weights {method.weights_version}"


def outputs(method):
    """A few numbers for its features, and its calibrated scores."""
    inks, vocabulary, frozen = stored()
    # The last bit of a sum decides which patches the default method takes, and where its k-means ends. So
    # that its pins hold on every processor, each of its steps starts from frozen input.
    is_default = method.name == DEFAULT_METHOD
    vocabulary = vocabulary if is_default else method.learn(list(chain(*inks)))
    specimens = [[make_specimen(method, vocabulary, ink) for ink in own] for own in inks]
    views = [view for specimen in chain(*specimens) for view in method.genuine(specimen)]
    features = [number for name in sorted(views[0]) for number in _summary([view[name] for view in views])]
    return features, _scores(method, frozen if is_default else specimens)


def _scores(method, writers):
    cohort = method.gather(writers)
    trials = [trial(method, cohort, writers[n], n, [writers[n - 1][0]]) for n in range(4)]
    calibration = calibrate(method, trials, [False] * len(trials))
    own = max(writers, key=len)
    model = method.train(cohort, own[:3], None)
    raw = method.score(cohort, model, [own[3][0], *(other[-1][0] for other in writers)])
    return standardise(calibration, raw, 3, np.arange(len(raw)) % 2 > 0).tolist()


def _summary(arrays):
    """Of each column's mean and spread: the log of their size, and four random projections of about 1."""
    rows = np.vstack(arrays).astype(float)
    values = np.concatenate([rows.mean(axis=0), rows.std(axis=0)])
    signs = np.random.RandomState(0).choice([-1, 1], (4, len(values)))
    return [np.log(np.linalg.norm(values)), *(signs @ values / np.linalg.norm(values))]


if __name__ == "__main__":
    pins = json.loads(FILE.read_text())
    for method in map(make_method, METHODS):
        for name, numbers in zip(versions(method), outputs(method), strict=True):
            pins.setdefault(name, np.round(numbers, 3).tolist())  # a version's pin never changes
    FILE.write_text("{\n" + ",\n".join(f'  "{name}": {numbers}' for name, numbers in pins.items()) + "\n}\n")
