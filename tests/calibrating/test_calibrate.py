"""`calibrate` on a small store, whose references are of one sitting and whose items are as steady."""

import json
import shutil

import pytest

import paraph
from helpers import command, manifest, opened, results, signature
from paraph.calibrating.trials import try_items
from paraph.methods.mixture import GENUINE
from paraph.places import Place
from paraph.runtime.batch import session
from paraph.scanning.select import select
from paraph.store.runs import new_run
from paraph.store.scratch import TRIALS
from paraph.store.tables import SHIFTS
from paraph.store.versions import version
from paraph.synthetic.archives import write_signatures
from paraph.workspace.selection import Selection
from paraph.workspace.writers import enrolled as enrolled_writers

WRITERS, TAKES = range(1, 5), range(100, 160)


@pytest.fixture(scope="module")
def history(tmp_path_factory, enrolled, client):
    folder = tmp_path_factory.mktemp("history")
    write_signatures(Place.of(folder / "archive"), WRITERS, TAKES)
    write_signatures(Place.of(folder / "archive"), WRITERS, range(1), forged=True)
    workspace = shutil.copytree(enrolled, folder / "workspace")
    return paraph.scan(workspace, folder / "archive", tables_only=True, client=client)


@pytest.fixture
def stored(history, tmp_path):
    return shutil.copytree(history.workspace, tmp_path / "stored")


def test_a_calibration_is_a_new_version_under_which_the_budget_comes_true(history, stored, client, tmp_path):
    shown = command("calibrate", stored, "--scheduler", client.scheduler.address, "--json").stdout
    done = json.loads(shown)
    assert done["model_version"] == history.model_version + 1 == paraph.status(stored).model_version
    assert done["items"] > 230 and done["forged"] < 5 and not done["warnings"]
    assert done["bands"][0]["threshold"] > done["bands_before"][0]["threshold"]

    write_signatures(Place.of(tmp_path / "later"), WRITERS, range(200, 240))
    later = paraph.scan(stored, tmp_path / "later", budget=20, tables_only=True, client=client)
    before = paraph.rescore(
        stored, model_version=history.model_version, budget=20, tables_only=True, client=client
    )
    assert before.referred.items / before.found < 0.1 < later.referred.items / later.found < 0.3
    earlier, rescored = (
        {item: row["score"] for item, row in results(one).items()} for one in (history, before)
    )
    assert earlier.items() <= rescored.items()


def test_calibrating_twice_on_the_same_items_changes_nothing_more(stored, client):
    first, second = (paraph.calibrate(stored, client=client) for _ in range(2))
    assert second.bands == second.bands_before == first.bands


def test_a_shift_moves_one_writers_scores_until_their_references_change(stored, client, tmp_path):
    def scores():
        image = signature(tmp_path, int(shift.writer[-2:]), 300)
        (candidate,) = paraph.identify(stored, image, top=1).candidates
        assert candidate.score == paraph.verify(stored, image, writer=shift.writer).score
        return candidate.score, paraph.verify(stored, image, writer=shift.writer, model_version=1).score

    assert paraph.calibrate(stored, client=client).writers
    shift = max(opened(stored).current(SHIFTS), key=lambda row: row.shift)
    calibrated, plain = scores()
    assert plain - calibrated == pytest.approx(shift.shift, abs=1e-3) and shift.shift > 0.1

    more = [
        {"item": "more", "path": signature(tmp_path, int(shift.writer[-2:]), 301), "writer": shift.writer}
    ]
    paraph.enrol(stored, manifest(tmp_path / "more.csv", more), client=client)
    store = opened(stored)
    assert version(store.snapshot).thresholds
    assert enrolled_writers(store, version(store.snapshot), [shift.writer])[shift.writer].shift == 0

    paraph.remove(stored, writer=shift.writer, dry_run=False, client=client)
    assert shift.writer not in {row.writer for row in opened(stored).current(SHIFTS)}


def test_an_item_that_became_a_reference_is_scored_as_if_it_had_not(history, stored, client, tmp_path):
    def trials():
        with session(Place.of(stored), new_run("test", "shared"), {"client": client}) as work:
            jobs = select(work, Selection(items=[item]))
            written = try_items(work.store, jobs, version(work.store.snapshot))
            return work.store.batch(TRIALS, *(one for one in written if one.table == TRIALS.name))

    genuine = {
        item: float(row["score"]) for item, row in results(history).items() if row["verdict"] == "match"
    }
    item = min(genuine, key=genuine.get)
    paraph.feedback(
        stored, manifest(tmp_path / "marks.csv", [{"item": item, "decision": "genuine"}]), client=client
    )
    learnt = float(results(paraph.rescore(stored, tables_only=True, client=client))[item]["score"])
    (trial,) = trials()
    assert trial.decision == GENUINE
    assert trial.score == pytest.approx(genuine[item], abs=0.5) and learnt > trial.score + 1.5


def test_too_few_items_change_nothing(scanned, client):
    done = paraph.calibrate(scanned, client=client)
    assert (done.model_version, done.bands) == (1, done.bands_before)
    assert "it takes 200 stored items" in done.warnings[0]


def test_strangers_among_the_items_are_counted_as_forgeries(stored, client, tmp_path, monkeypatch):
    rows = [
        {"item": f"x{n}", "path": signature(tmp_path, 50 + n, 0), "writer": f"writer-0{1 + n % 4}"}
        for n in range(8)
    ]
    paraph.scan(stored, manifest(tmp_path / "strangers.csv", rows), tables_only=True, client=client)
    unreviewed = paraph.calibrate(stored, client=client)
    assert 2 < unreviewed.forged < 8
    marks = [{"item": row["item"], "decision": "forged"} for row in rows]
    paraph.feedback(stored, manifest(tmp_path / "marks.csv", marks), client=client)
    reviewed = paraph.calibrate(stored, client=client)
    assert reviewed.items == unreviewed.items and reviewed.forged == pytest.approx(unreviewed.forged, abs=0.5)

    monkeypatch.setattr("paraph.calibrating.verbs._MOST_FORGED", 0.01)
    refused = paraph.calibrate(stored, client=client)
    assert refused.model_version == reviewed.model_version and "score as forgeries do" in refused.warnings[0]
