import csv
import json
import shutil
from pathlib import Path

import pytest

import paraph
from helpers import command, results
from paraph.cli.output_evaluation import evaluation_lines
from paraph.places import Place
from paraph.store.store import Store
from paraph.store.tables import FEATURES, SIGNATURES
from paraph.workflows.files import read_workflow

WORKFLOWS = Path(__file__).parents[2] / "workflows"


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


def test_an_evaluation_gives_what_a_scan_gives_and_leaves_the_workspace_alone(labelled, tmp_path, client):
    folder, workspace = shutil.copytree(labelled, tmp_path / "set"), tmp_path / "workspace"
    (folder / "0-5-False.png").write_text("not an image")
    paraph.enrol(workspace, folder / "references.csv", method="gabor-svm", client=client)
    scanned = results(paraph.scan(workspace, folder / "questioned.csv", tables_only=True, client=client))
    before = paraph.status(workspace)

    evaluation = paraph.evaluate(folder, methods="gabor-svm", workspace=workspace, client=client)
    assert paraph.status(workspace) == before
    columns = ("writer", "truth", "verdict", "score")
    assert {item: [row[c] for c in columns] for item, row in results(evaluation, "scores.csv").items()} == {
        item: [row[c] for c in columns] for item, row in scanned.items()
    }
    rates = evaluation.measurements[0].rates
    referred = sum(row["truth"] == "genuine" and row["verdict"] != "match" for row in scanned.values())
    assert (rates["genuine_referred"], rates["shortlisted"]) == (100 * referred / 8, 100 * 7 / 8)
    assert "1 unreadable" in evaluation.warnings[0]

    removal = paraph.remove(workspace, writer="000", dry_run=False, client=client)
    assert removal.evaluations == 1 and evaluation.report in removal.reports
    assert {path.partition("/")[0] for path in Place.of(workspace / "evaluations").files()} == {"reports"}
    with pytest.raises(paraph.ParaphError, match="never overwritten"):
        paraph.evaluate(folder, report=evaluation.report, client=client)


def test_a_sweep_and_a_later_evaluation_extract_nothing_again(labelled, tmp_path, client):
    def evaluate(*resolutions):
        sweep = {"degree_resolution": resolutions}
        done = paraph.evaluate(labelled, methods="radon-svm", sweep=sweep, workspace=tmp_path, client=client)
        (log,) = tmp_path.glob("evaluations/*/manifests")
        store = Store.open(Place.of(log.parent))
        return done, store.segments(SIGNATURES) + store.segments(FEATURES)

    first, stored = evaluate(20)
    second, stored_later = evaluate(10, 20)
    assert stored_later == stored
    assert second.measurements[1] == first.measurements[0]
    with Path(second.report, "scores.csv").open() as file:
        scores = [row["score"] for row in csv.DictReader(file)]
    assert scores[:20] != scores[20:]


def test_the_command_prints_figures_and_writes_them_as_json(labelled, tmp_path):
    options = ["--method", "gabor-svm", "--sweep", "cost", "[2]", "--workers", 1, "--report", tmp_path]
    printed = command("evaluate", labelled, *options).stdout
    (measured,) = json.loads((tmp_path / "summary.json").read_text())["measurements"]
    assert (measured["label"], measured["parameters"]["cost"]) == ("gabor-svm cost=2", 2)
    assert f"Skilled EER {measured['rates']['skilled_eer']:.2f}%" in " ".join(printed.split())


@pytest.mark.parametrize(
    ("name", "rows"),
    [("evaluation", [1, 1]), ("paper-radon", [1, 1]), ("paper-dct", [4]), ("paper-comparison", [5, 5])],
)
def test_the_workflows_run(labelled, other_labelled, kept, tmp_path, monkeypatch, client, name, rows):
    sets = dict.fromkeys(("SET", "PERSIAN_SET", "LATIN_SET"), labelled) | {"SECOND_SET": other_labelled}
    for variable, place in (sets | {"WORKSPACE": kept, "REPORTS": tmp_path}).items():
        monkeypatch.setenv(f"PARAPH_{variable}", str(place))
    for step, expected in zip(read_workflow(WORKFLOWS / f"{name}.toml").steps, rows, strict=True):
        # At the size of these sets, and with the last variant of a sweep.
        sweep = {parameter: values[-1:] for parameter, values in step.options.get("sweep", {}).items()}
        options = {"references": 4} | step.options | {"sweep": sweep}
        if options.get("protocol") == "rotation":  # it enrols three times, so one method will do
            del options["methods"][1:]
        evaluation = paraph.evaluate(**options, client=client)
        assert len(evaluation.measurements) == expected
        assert all(each.rates.get("shortlisted", 100) > 80 for each in evaluation.measurements)
        assert all(
            any(each.title in line for line in evaluation_lines(evaluation))
            for each in evaluation.measurements
        )
        assert Path(evaluation.report, "index.html").exists()
