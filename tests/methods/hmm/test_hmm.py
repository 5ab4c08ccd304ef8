import itertools

import numpy as np
import pytest
from benchmarks.plain import StockChain, StockRing

from paraph.methods.hmm.scoring import chain_log_likelihood, even_split, ring_log_likelihood
from paraph.methods.hmm.training import Chain, Ring


def sum_over_paths(likelihood, jumps, ring):
    frames, states = likelihood.shape
    total = 0.0
    for start in range(states if ring else 1):
        for steps in itertools.product(range(jumps.shape[1]), repeat=frames - 1):
            path = start + np.cumsum([0, *steps])
            if ring or path[-1] == states - 1:
                path %= states
                total += jumps[path[:-1], steps].prod() * likelihood[np.arange(frames), path].prod()
    return np.log(total / states if ring else total)


def drifting_memberships(generator, count, words=6):
    """Sequences of different lengths that all pass through the words in order."""
    sequences = []
    for length in generator.integers(40, 60, count):
        closeness = -np.square(np.linspace(0, words - 1, length)[:, None] - np.arange(words))
        weights = np.exp(closeness + generator.normal(size=closeness.shape))
        sequences.append(weights / weights.sum(axis=1, keepdims=True))
    return sequences


@pytest.mark.parametrize(
    ("frames", "states", "longest"), [(6, 4, 2), (5, 5, 1), (4, 7, 4), (1, 1, 2), (5, 2, 3)]
)
def test_likelihoods_are_the_sum_over_all_paths(frames, states, longest):
    generator = np.random.default_rng(frames * states)
    jumps = generator.dirichlet(np.ones(longest + 1), states)
    emissions, seen = generator.dirichlet(np.ones(3), states), generator.dirichlet(np.ones(3), frames)

    chain = sum_over_paths(seen @ emissions.T, jumps, ring=False)
    assert chain_log_likelihood(jumps, emissions, seen) == pytest.approx(chain)
    gaussians = np.exp(-np.square(seen[:, None] - emissions).sum(axis=2) / 2)
    assert ring_log_likelihood(jumps, emissions, seen) == pytest.approx(
        sum_over_paths(gaussians, jumps, True)
    )


@pytest.mark.parametrize(("ours", "stock"), [(Chain, StockChain), (Ring, StockRing)])
def test_training_gives_what_stock_hmmlearn_gives(ours, stock, caplog):
    sequences = drifting_memberships(np.random.default_rng(0), 5)
    start = even_split(sequences, 20)
    fast, slow = (kind(start, 3, 0.4, 8).fit_sequences(sequences) for kind in (ours, stock))

    assert not np.allclose(fast.emissions_, start, atol=0.01)
    np.testing.assert_allclose(fast.emissions_, slow.emissions_, atol=1e-9)
    np.testing.assert_allclose(fast.transmat_, slow.transmat_, atol=1e-9)
    np.testing.assert_allclose(fast.monitor_.history, slow.monitor_.history)
    assert not caplog.records, "every round must raise the likelihood"


def test_a_stored_chain_scores_as_stock_hmmlearn_does():
    *sequences, unseen = drifting_memberships(np.random.default_rng(1), 4)
    model = StockChain(even_split(sequences, 25), 2, 0.5, 3).fit_sequences(sequences)
    assert chain_log_likelihood(model.jumps, model.emissions_, unseen) == pytest.approx(model.score(unseen))


def test_a_sequence_too_short_to_reach_the_end_is_unlikely_but_finite():
    sequences = drifting_memberships(np.random.default_rng(2), 3)
    short = sequences[0][::20]
    model = Chain(even_split(sequences, 30), 2, 0.6, 5).fit_sequences([*sequences, short])
    scores = [chain_log_likelihood(model.jumps, model.emissions_, frames) for frames in (short, sequences[0])]
    assert -np.inf < scores[0] < scores[1]
