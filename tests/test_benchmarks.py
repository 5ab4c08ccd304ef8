"""The benchmarks keep running. At this size their figures mean nothing."""

from argparse import Namespace
from functools import partial

import pytest
from benchmarks import catalogue, scale, throughput, verbs

OPTIONS = Namespace(signatures=None, cheques=None, writers=10, items=20)


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (partial(throughput.rows, items=40), "Stored size"),
        (partial(verbs.rows, items=40), "`evaluate`"),
        (scale.rows, "Growth"),
        (partial(catalogue.rows, items=10_000, listed=100), "Reading a manifest"),
    ],
    ids=["throughput", "verbs", "scale", "catalogue"],
)
def test_a_group_runs_to_its_last_row(rows, last, tmp_path):
    *_, (work, figure, _) = rows(tmp_path, OPTIONS)
    assert work.startswith(last) and figure
