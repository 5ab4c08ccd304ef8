"""The Radon and HMM kernels against plain libraries, on one core."""

import time
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks import plain
from PIL import Image
from skimage.transform import radon as skimage_radon
from threadpoolctl import threadpool_limits

from paraph.features.radon import ANGLES, line_histogram
from paraph.finding.find import find_signatures
from paraph.methods.hmm.scoring import chain_log_likelihood, even_split
from paraph.methods.hmm.training import Chain
from paraph.methods.papers.dct_hmm import DctHmm
from paraph.synthetic.signatures import sample_inks

WRITERS, REFERENCES = 8, 10
SKIMAGE_WINDOWS = 25  # of each signature: all of them would take minutes, and each costs the same

Row = tuple[str, float, str]


def rows(folder: Path | None = None) -> list[Row]:
    """Each piece of work, how many times faster ours is, and the target."""
    writers = _read(folder) if folder else [sample_inks(writer, REFERENCES) for writer in range(WRITERS)]
    with threadpool_limits(1):
        return _radon_rows([inks[0].pixels > 127 for inks in writers]) + _hmm_rows(writers)


def _radon_rows(signatures) -> list[Row]:
    matrix = plain.projection_matrix()
    y, x = np.indices((plain.WINDOW, plain.WINDOW)) - plain.WINDOW // 2
    circle = np.hypot(x, y) <= plain.WINDOW // 2
    transform = partial(skimage_radon, theta=np.arange(ANGLES))

    ours = product = each = 0.0
    for inked in signatures:
        windows = plain.inked_windows(inked)
        ours += _seconds(line_histogram, [(inked,)])
        product += _seconds(np.matmul, [(windows.reshape(len(windows), -1), matrix)], repeats=1)
        sample = [(window * circle,) for window in windows[:: len(windows) // SKIMAGE_WINDOWS + 1]]
        each += _seconds(transform, sample, repeats=1) * len(windows) / len(sample)
    return [
        ("Radon features, against one float32 matrix product", product / ours, "25 times faster"),
        ("Radon features, against scikit-image on each window", each / ours, "2,000 times faster"),
    ]


def _hmm_rows(writers) -> list[Row]:
    method = DctHmm()
    vocabulary = method.learn([ink for inks in writers for ink in inks])
    features = [[method.extract(vocabulary, ink) for ink in inks] for inks in writers]
    jobs = [([one[way].astype(float) for one in own],) for own in features for way in vocabulary]

    def train(kind, sequences):
        states = round(method.states_per_frame * np.mean([len(frames) for frames in sequences]))
        chain = kind(even_split(sequences, states), max(method.jumps), method.states_per_frame, method.rounds)
        return chain.fit_sequences(sequences)

    ours, stock = ([train(kind, *job) for job in jobs] for kind in (Chain, plain.StockChain))
    for one, other in zip(ours, stock, strict=True):
        np.testing.assert_allclose(one.emissions_, other.emissions_, atol=1e-6)
        np.testing.assert_allclose(one.transmat_, other.transmat_, atol=1e-6)
    training = _seconds(partial(train, plain.StockChain), jobs, 1) / _seconds(partial(train, Chain), jobs)

    # Stock hmmlearn refuses a sequence too short to reach the last state, so the item is the longest.
    item = max(features, key=lambda own: min(map(len, own[0].values())))[0]
    pairs = list(zip(stock, [frames.astype(float) for frames in item.values()] * len(writers), strict=True))
    arrays = [(model.jumps, model.emissions_, frames) for model, frames in pairs]
    scoring = _seconds(plain.StockChain.score, pairs) / _seconds(chain_log_likelihood, arrays)
    return [
        ("HMM training, against hmmlearn's `scaling`", training, "5 times faster, same result"),
        ("HMM scoring of one item against all writers, likewise", scoring, "10 times faster"),
    ]


def _seconds(function, calls, repeats=3):
    """The least processor time that all `calls` take. With repeats, compiling does not count."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        for arguments in calls:
            function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def _read(folder):
    writers = sorted(path for path in folder.iterdir() if path.is_dir())[:WRITERS]
    files = [sorted(writer.iterdir())[-REFERENCES:] for writer in writers]
    return [
        [find_signatures(np.array(Image.open(file).convert("L"))).signatures[0].ink for file in own]
        for own in files
    ]
