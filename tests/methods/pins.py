"""What each method gives for fixed ink. `python -m methods.pins`, run in `tests`, pins a new version."""

import json
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from helpers import format_1, opened
from paraph.methods.calibration import calibrate, make_specimen, standardise, trial
from paraph.methods.registry import DEFAULT_METHOD, METHODS, make_method
from paraph.store.tables import REFERENCES, SIGNATURES

FILE = Path(__file__).with_name("pins.json")


@cache
def stored():
    """Inks by writer or account. They are frozen, so that neither finder nor generator moves a pin."""
    with TemporaryDirectory() as folder:
        store = opened(format_1(Path(folder)))
        rows = [row for kind in (REFERENCES, SIGNATURES) for row in store.current(kind) if row.content]
        rows.sort(key=lambda row: (row.key, row.content))
        return _by_key(rows, store.inks(rows))


def _made_up(vocabulary, specimens):
    """A vocabulary and specimens of these shapes, from random numbers that no processor rounds otherwise."""
    random = np.random.RandomState(0)

    def view(hand, like):
        arrays = {name: (hand[name] + random.randint(-1, 2, hand[name].shape)) for name in hand}
        arrays["patches"][:, -1] = 30 + arrays["patches"][:, -2]
        gauges = np.array([-2.5, 1, 6, 1], np.float16)
        return {name: values.astype(np.int8)[: len(like[name])] for name, values in arrays.items()} | {
            "gauges": gauges
        }

    shapes = {"patches": specimens[0][0][0]["patches"].shape, "pen": (1, len(vocabulary["pen"]))}
    hands = [{name: random.randint(-3, 4, shape) for name, shape in shapes.items()} for _ in specimens]
    writers = [
        [[view(hand, one) for one in views] for views in own]
        for hand, own in zip(hands, specimens, strict=True)
    ]
    return {
        name: random.normal(size=values.shape).astype("f") for name, values in vocabulary.items()
    }, writers


def _by_key(rows, values):
    groups = groupby(zip(rows, values, strict=True), lambda pair: pair[0].key)
    return [[value for _, value in islice(own, 4)] for _, own in groups]


def versions(method):
    """The names of the pins for a method's features and for its scores."""
    features = f"{method.name} extractor {method.extractor_version}"
    return features, f"{features} scorer {method.scorer_version} weights {method.weights_version}"


def outputs(method):
    """A few numbers for its features, and its calibrated scores."""
    inks = stored()
    vocabulary = method.learn(list(chain(*inks)))
    specimens = scored = [[make_specimen(method, vocabulary, ink) for ink in own] for own in inks]
    # The last bit of a sum decides which patches the default method takes, and where its k-means ends. So
    # that its pins hold on every processor, each of its steps starts from made-up input.
    if method.name == DEFAULT_METHOD:
        vocabulary, scored = _made_up(vocabulary, specimens)
        specimens = [[make_specimen(method, vocabulary, ink) for ink in own] for own in inks]
    views = [view for specimen in chain(*specimens) for view in method.genuine(specimen)]
    features = [number for name in sorted(views[0]) for number in _summary([view[name] for view in views])]
    return features, _scores(method, scored)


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
