"""The passes that only large workspaces need, on a few rows."""

import numpy as np
import pytest

from paraph.places import Place
from paraph.runtime import session as session_module
from paraph.runtime.batch import session
from paraph.runtime.shuffle import align, batches, merge
from paraph.store.keys import item_key
from paraph.store.runs import new_run
from paraph.store.tables import MODELS, REPORTED, Model, Reported


@pytest.fixture
def work(tmp_path, client):
    with session(Place.of(tmp_path), new_run("test", "shared"), {"client": client}) as opened:
        yield opened


def reported(work, items):
    return work.store.write(
        REPORTED, [Reported(key=item_key(str(item)), run=str(item)) for item in items], scratch=True
    )


def test_two_passes_put_every_row_in_exactly_one_part(work):
    inputs = [reported(work, range(300)) + reported(work, range(300, 500)), reported(work, range(0, 500, 7))]
    parts = align(work, 4, *inputs)
    assert len(parts) == 128 and max(len(part.inputs[0]) for part in parts) <= 3
    for index, expected in enumerate([range(500), range(0, 500, 7)]):
        rows = [work.store.read(REPORTED, part.span, among=part.inputs[index])["run"] for part in parts]
        assert sorted(int(run) for some in rows for run in some.to_pylist()) == list(expected)


def test_merging_keeps_arrays_with_their_rows(work):
    rows = [Model(key=item_key(str(n)), writer=str(n)) for n in range(200)]
    records = [{"weights": np.full(n % 4, n)} for n in range(200)]
    wide = [s for n in range(5) for s in work.store.write(MODELS, rows[n::5], records[n::5], tag="basis")]
    work.run.commit(merge(work, MODELS, wide))
    stored = work.store.current(MODELS, tag="basis")
    assert len(stored) == 200 and len(work.store.segments(MODELS, {rows[0].key})) == 1
    for row, record in zip(stored, work.store.records(stored), strict=True):
        assert record["weights"].tolist() == [int(row.writer)] * (int(row.writer) % 4)


def test_whole_keys_are_never_cut(work):
    cut = batches(work, REPORTED, reported(work, [n % 10 for n in range(100)]), 3, whole_keys=True)
    assert [segment.rows for segment in cut] == [30, 30, 30, 10]


def test_the_scheduler_holds_one_wave_at_most(work, monkeypatch):
    def tasks_held(store, number):
        from distributed import get_client

        return number, get_client().run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    monkeypatch.setattr(session_module, "WAVE", 4)
    numbers, held = zip(*work.map("count-tasks", tasks_held, range(60)), strict=True)
    assert numbers == tuple(range(60)) and max(held) < 20
