import numpy as np
from sklearn.svm import SVC

from paraph.methods import svm


def test_stored_arrays_decide_as_scikit_learn_does():
    generator = np.random.default_rng(0)
    own, cohort, unseen = (generator.normal(centre, 1, (n, 8)) for centre, n in ((1, 6), (0, 80), (0.5, 20)))
    rivals = np.arange(80) >= 10
    model = svm.train(own, cohort, rivals, gamma=0.1, cost=10)

    reference = SVC(gamma=0.1, C=10, class_weight="balanced")
    reference.fit(np.concatenate([own, cohort[rivals]]), np.arange(76) < 6)
    np.testing.assert_allclose(
        svm.decide(model, cohort, unseen, 0.1), reference.decision_function(unseen), atol=2e-3
    )
    assert not model["cohort_weights"][~rivals].any()
