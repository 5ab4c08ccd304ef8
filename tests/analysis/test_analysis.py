import asyncio
from decimal import Decimal
from pathlib import Path

import dask.array
import numpy as np
import pandas as pd
import xarray as xr

import paraph
from helpers import manifest, opened, results, signature
from paraph.analysis import features as features_module
from paraph.store.tables import REFERENCES, SIGNATURES
from paraph.store.versions import version
from paraph.workspace.basis import load_basis


def stored_as(workspace, dataset, name):
    """What the extractor makes of each signature's stored ink, in the dataset's order."""
    store = opened(workspace)
    basis, rows = (
        load_basis(store, version(store.snapshot)),
        store.current(SIGNATURES) + store.current(REFERENCES),
    )
    inks = dict(zip((row.item for row in rows), store.inks(rows), strict=True))
    return [basis.extract(inks[item])[name] for item in dataset["item"].values]


def test_features_are_lazy_labelled_and_those_that_were_scored(
    scanned, unbroken, client, monkeypatch, tmp_path
):
    monkeypatch.setattr(features_module, "CHUNK", 16)
    away = (scanned / "segments/features").rename(tmp_path / "away")
    features = paraph.open_features(scanned)
    away.rename(scanned / "segments/features")
    assert isinstance(features.patches.data, dask.array.Array) and features.chunksizes["signature"] == (
        16,
        16,
        8,
    )
    assert all(variable.attrs["description"] for variable in features.values())
    rows = [results(unbroken)[item] for item in features["item"].values]
    assert features.writer.values.tolist() == [row["writer"] for row in rows]
    assert features.score.values.tolist() == [float(row["score"]) for row in rows]
    assert features.date.dtype.kind == "M"

    paraph.compact(scanned, client=client)
    on_the_cluster = features.compute(scheduler=client)
    np.testing.assert_array_equal(on_the_cluster.patches, stored_as(scanned, features, "patches"))
    np.testing.assert_array_equal(features.pen, np.concatenate(stored_as(scanned, features, "pen")))
    features.to_zarr(tmp_path / "export.zarr", consolidated=False)
    xr.testing.assert_equal(
        xr.open_zarr(tmp_path / "export.zarr", consolidated=False).patches, on_the_cluster.patches
    )


def test_features_can_be_chosen_and_need_not_be_stored(scanned, client):
    assert set(paraph.open_features(scanned, writers=["writer-02"]).writer.values) == {"writer-02"}
    assert paraph.open_features(scanned, until="2000-01-01").patches.values.shape == (0, 160, 59)
    references = paraph.open_features(scanned, references=True, writers=["writer-01", "writer-03"])
    assert references.origin.values.tolist() == ["specimen"] * 10
    np.testing.assert_array_equal(references.patches, stored_as(scanned, references, "patches"))

    paraph.refit(scanned, method="dct-hmm", client=client)
    features = paraph.open_features(scanned, writers=["writer-02"])
    for padded, frames in zip(
        features.leftward.values, stored_as(scanned, features, "leftward"), strict=True
    ):
        np.testing.assert_array_equal(padded[: len(frames)], frames)
        assert np.isnan(padded[len(frames) :]).all()


def test_verdicts_are_a_reports_rows_as_a_data_frame(scanned, client, tmp_path):
    row = {"item": "007", "path": signature(tmp_path, 1, 30), "amount": "12.10", "branch": "north"}
    for writer in ("writer-01", "writer-02"):
        paraph.scan(scanned, manifest(tmp_path / "items.csv", [row | {"writer": writer}]), client=client)
    report = pd.read_parquet(
        Path(paraph.report(scanned, tables_only=True, client=client).report, "results.parquet")
    )
    wanted = report.drop(columns=["rank", "review_page"]).sort_values("item", ignore_index=True)
    pd.testing.assert_frame_equal(paraph.read_verdicts(scanned).to_pandas(), wanted)
    (chosen,) = paraph.read_verdicts(scanned, items=["007"]).to_pylist()
    assert (chosen["writer"], chosen["amount"], chosen["branch"]) == ("writer-02", Decimal("12.10"), "north")


def test_a_workspace_without_items_gives_empty_ones(enrolled):
    assert len(paraph.read_verdicts(enrolled)) == paraph.open_features(enrolled).sizes["signature"] == 0


def test_they_are_read_inside_a_running_event_loop_as_in_a_notebook(scanned):
    async def cell():
        return paraph.open_features(scanned).gauges.compute(scheduler="synchronous")

    assert asyncio.run(cell()).shape == (40, 4)
