"""What an older finder, extractor or scorer made is known as such, and can be made again."""

import os
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

import paraph
from helpers import LENIENT, manifest, opened, outcomes, results, signature
from paraph.cli.group import group
from paraph.enrolment import fit
from paraph.examination import content_of
from paraph.features.copies.compare import sketch
from paraph.finding.signature import FINDER_VERSION, Ink
from paraph.methods.fused.method import Fused
from paraph.methods.fused.weights import WEIGHTS
from paraph.methods.registry import make_method
from paraph.places import Place
from paraph.store.inks import ink_arrays
from paraph.store.runs import new_run, running
from paraph.store.tables import BASES, FEATURES, MODELS, REFERENCES, SIGNATURES, VERDICTS, CodeVersions
from paraph.store.versions import version
from paraph.types import Box
from paraph.workspace.basis import load_basis

OLDER = FINDER_VERSION - 1


def as_by_an_older_finder(workspace):
    """It saw only the left half of each signature, and on items the right half as a second one."""

    def halves(row, ink):
        x0, y0, x1, y1 = row.found
        boxes = Box(x0, y0, (x0 + x1) // 2, y1), Box((x0 + x1) // 2, y0, x1, y1)
        for box, pixels in zip(boxes, np.array_split(ink.pixels, 2, axis=1), strict=True):
            half = Ink(pixels.copy())
            changes = {"content": content_of(half), "sketch": sketch(half).tobytes(), "found": box}
            yield replace(row, finder_version=OLDER, **changes), ink_arrays(half)

    with running(Place.of(workspace), new_run("test", "sole")) as run:
        store = run.store
        for kind, count in [(REFERENCES, 1), (SIGNATURES, 2)]:
            rows = store.current(kind)
            split = [
                (replace(half, index=index, count=count) if count > 1 else half, arrays)
                for row, ink in zip(rows, store.inks(rows), strict=True)
                for index, (half, arrays) in enumerate(islice(halves(row, ink), count))
            ]
            run.commit(
                store.write(kind, *zip(*split, strict=True)), [old.name for old in store.segments(kind)]
            )


def to_refind(workspace):
    status = paraph.status(workspace)
    return status.items_to_refind, status.references_to_refind


def test_an_older_finders_work_is_done_again_only_when_asked(workspace, references, client, tmp_path):
    rows = [
        {"item": f"i{n}", "path": signature(tmp_path, n, 20), "writer": f"writer-0{n}"} for n in range(1, 5)
    ]
    archive = manifest(tmp_path / "items.csv", rows)
    paraph.scan(workspace, archive, client=client)
    decisions = manifest(tmp_path / "decisions.csv", [{"item": "i1", "decision": "genuine"}])
    paraph.feedback(workspace, decisions, client=client)
    paraph.refit(workspace, client=client)
    wanted = outcomes(paraph.rescore(workspace, client=client))
    assert to_refind(workspace) == (0, 0)

    as_by_an_older_finder(workspace)
    assert paraph.refit(workspace, client=client).code.finder_version == OLDER
    assert outcomes(paraph.rescore(workspace, client=client)) != wanted
    assert "extract-signatures" not in paraph.scan(workspace, archive, client=client).seconds
    assert paraph.enrol(workspace, references, client=client).trained == 0
    assert to_refind(workspace) == (4, 21)
    assert (
        "older finder saw 4 items and 21 references"
        in CliRunner().invoke(group, ["status", str(workspace)]).stdout
    )

    assert paraph.enrol(workspace, references, refind=True, client=client).refitted
    broken = rows[3]["path"]
    sound, status = broken.read_bytes(), broken.stat()
    for content, left in [(bytes(len(sound)), 1), (sound, 0)]:
        broken.write_bytes(content)
        os.utime(broken, ns=(status.st_atime_ns, status.st_mtime_ns))
        paraph.scan(workspace, archive, refind=True, client=client)
        assert to_refind(workspace) == (left, 0) and "unreadable" not in paraph.status(workspace).verdicts
    rescored = paraph.rescore(workspace, client=client)
    assert outcomes(rescored) == wanted and len(results(rescored, "signatures.csv")) == 4
    assert "extract-signatures" not in paraph.scan(workspace, archive, refind=True, client=client).seconds


@pytest.mark.parametrize("older", ["extractor_version", "scorer_version"])
def test_models_of_other_code_are_never_used_and_a_scan_makes_them_again(
    scanned, questioned, client, tmp_path, older, monkeypatch
):
    with running(Place.of(scanned), new_run("test", "sole")) as run:
        models = version(run.store.snapshot)
        for part in run.store.current(BASES):
            run.commit(run.store.write(BASES, [part], run.store.records([part]), tag="older"))
        run.commit(facts=replace(models, basis="older", code=replace(models.code, **{older: 0})).fact())
    monkeypatch.setattr("paraph.scanning.one_image._MOST_UPGRADED", 3)
    with pytest.raises(paraph.ParaphError, match="paraph refit"):
        paraph.verify(scanned, signature(tmp_path, 1, 20), writer="writer-01")
    assert paraph.report(scanned, tables_only=True, client=client).found == 40
    assert paraph.scan(scanned, questioned, client=client).model_version == 2
    assert (
        paraph.verify(scanned, signature(tmp_path, 1, 20), writer="writer-01", budget=LENIENT).verdict
        == "match"
    )
    with pytest.raises(paraph.ParaphError, match="Model version 1 was made by"):
        paraph.rescore(scanned, model_version=1, client=client)


def test_all_that_is_stored_says_which_code_made_it(scanned):
    store, method = opened(scanned), make_method("fused")
    code = CodeVersions(
        FINDER_VERSION, method.extractor_version, method.scorer_version, method.weights_version
    )
    assert (
        {row.code for kind in (MODELS, VERDICTS) for row in store.current(kind)}
        == {code}
        == {version(store.snapshot).code}
    )
    assert {
        row.finder_version for kind in (SIGNATURES, REFERENCES, FEATURES) for row in store.current(kind)
    } == {FINDER_VERSION}
    assert {row.extractor_version for row in store.current(FEATURES)} == {method.extractor_version}


def test_another_extractor_reads_no_stored_features(enrolled, monkeypatch):
    store = opened(enrolled)
    models = version(store.snapshot)
    assert fit._recipe(store, models) == models.recipe
    monkeypatch.setattr(Fused, "extractor_version", 99)
    assert (
        fit._recipe(store, replace(models, code=replace(models.code, extractor_version=99))) != models.recipe
    )


def test_a_stored_model_keeps_its_weights(workspace, tmp_path, monkeypatch):
    image = signature(tmp_path, 1, 20)
    before = paraph.verify(workspace, image, writer="writer-01")
    monkeypatch.setattr("paraph.methods.fused.method.WEIGHTS", 2 * WEIGHTS)
    monkeypatch.setattr(Fused, "weights_version", 99)
    load_basis.cache_clear()
    assert paraph.verify(workspace, image, writer="writer-01") == before
