"""The fit of the default method's weights, on made-up opinions whose worth is known."""

import numpy as np
import pytest
from training.fusion import error_rates, fit
from training.trials import Trials, Writer, trials_for

from paraph.methods.fused.weights import Opinions, terms
from paraph.synthetic.signatures import sample_inks

LIKENESS, HMM, DETAIL = map(Opinions._fields.index, ("likeness", "hmm", "detail"))


def made_up(seed, level):
    """Only the likeness tells, and it is 2 lower where there is `detail`."""
    random, count = np.random.default_rng(seed), 6000
    truths, is_as_given = random.choice(["genuine", "skilled"], count), random.random(count) < 0.8
    opinions = random.normal(size=(count, len(Opinions._fields) - 1))
    opinions[:, DETAIL] = ~is_as_given
    opinions[:, LIKENESS] += level + 3 * (truths == "genuine") - 2 * opinions[:, DETAIL]
    return Trials("set", opinions, truths, random.choice([1, 3, 10], count), is_as_given)


def test_the_fit_finds_what_tells_and_holds_on_a_set_that_it_has_not_seen():
    table, unseen = fit([made_up(0, -1), made_up(1, 1)]), made_up(2, 0)
    assert table[[LIKENESS, HMM, DETAIL], 2:] @ (1, 0.5) == pytest.approx([1, 0, 2], abs=0.15)
    assert list(error_rates(table, unseen).values()) == pytest.approx([6.7] * 3, abs=1.5)
    genuine = terms(table, unseen.opinions, unseen.references).sum(axis=1)[unseen.truths == "genuine"]
    assert (genuine.mean(), genuine.std()) == pytest.approx((0, 1), abs=0.1)


def test_a_set_is_tried_with_few_references_and_with_all_of_them():
    inks = [sample_inks(writer, 3) for writer in range(3)]
    writers = [
        Writer(own[:2], [(own[2], "genuine"), (inks[n - 1][2], "random")]) for n, own in enumerate(inks)
    ]
    trials = trials_for("set", writers)
    assert sorted(set(trials.references)) == [1, 2] and (~trials.is_as_given).sum() == 4
    likeness = trials.opinions[:, LIKENESS]
    assert likeness[trials.truths == "genuine"].min() > likeness[trials.truths == "random"].mean()
