"""Stored features as a lazy xarray Dataset."""

import datetime
import math
from collections.abc import Collection
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr
from dask.delayed import delayed
from numpy.typing import NDArray

from paraph.analysis.coordinates import reference_signatures, scanned_signatures
from paraph.arguments import converting
from paraph.errors import ParaphError
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray
from paraph.places import Location, Place
from paraph.store.columns import to_rows
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import FEATURES, REFERENCES, SIGNATURES, USED, InkRow
from paraph.store.versions import ModelVersion, version
from paraph.types import Arrays
from paraph.workspace.basis import load_basis
from paraph.workspace.features import stored_features
from paraph.workspace.selection import Selection

DIMENSION = "signature"
#: Signatures in a chunk.
CHUNK = FEATURES.full


@converting
def open_features(
    workspace: Location,
    *,
    references: bool = False,
    writers: Collection[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    model_version: int | None = None,
) -> xr.Dataset:
    """The features of the scanned signatures or, with `references`, of the references in use.

    The coordinates are read at once. The features are Dask arrays, read when they are computed.
    """
    store, selection = Store.open(Place.of(workspace)), Selection(writers=writers, since=since, until=until)
    models = version(store.snapshot, model_version)
    declared = load_basis(store, models, ("vocabulary",)).method.feature_arrays()
    rows = (reference_signatures if references else scanned_signatures)(store, selection)

    read = delayed(
        partial(_open_chunk, store.place, models, references), name="read-features", traverse=False
    )
    parts = [rows[start : start + CHUNK] for start in range(0, max(1, len(rows)), CHUNK)]
    chunks = [(read(part["key"].to_numpy(), part["content"].to_numpy()), len(part)) for part in parts]
    return xr.Dataset(
        {name: _variable(name, array, chunks) for name, array in declared.items()},
        {
            name: (DIMENSION, _coordinate(rows[name]))
            for name in rows.drop_columns(["key", "content"]).column_names
        },
        {
            "method": models.method,
            "model_version": models.number,
            "extractor_version": models.code.extractor_version,
        },
    )


def _variable(name: str, array: FeatureArray, chunks: list[tuple[Any, int]]) -> xr.Variable:
    blocks = [
        da.from_delayed(chunk[name], (length, *array.dims.values()), _dtype(array))
        for chunk, length in chunks
    ]
    return xr.Variable((DIMENSION, *array.dims), da.concatenate(blocks), {"description": array.description})


def _dtype(array: FeatureArray) -> str:
    """NaN fills up a ragged array, and few libraries take half precision."""
    return "float32" if array.ragged or array.dtype == "float16" else array.dtype


def _coordinate(column: pa.ChunkedArray) -> NDArray[Any]:
    values: NDArray[Any] = (column.fill_null("") if column.type == pa.string() else column).to_numpy()
    return values


def _open_chunk(
    place: Place, models: ModelVersion, references: bool, keys: NDArray[Any], contents: NDArray[Any]
) -> Arrays:
    inks = list(zip(keys.tolist(), contents.tolist(), strict=True))
    return _read_chunk(Store.open(place), models, references, inks)


@without_lease
def _read_chunk(store: Store, models: ModelVersion, references: bool, inks: list[tuple[int, str]]) -> Arrays:
    """Features that are not stored for this model version, as after a refit, are made from stored ink."""
    basis = load_basis(store, models, ("vocabulary",))
    features = {content: views[0] for content, views in stored_features(store, basis, set(inks)).items()}
    if missing := {ink for ink in inks if ink[1] not in features}:
        features |= {
            content: basis.extract(ink) for content, ink in _inks(store, references, missing).items()
        }
    chunk = {}
    for name, array in basis.method.feature_arrays().items():
        values = np.full(
            (len(inks), math.prod(array.dims.values())), math.nan if array.ragged else 0, _dtype(array)
        )
        for row, (_, content) in zip(values, inks, strict=True):
            row[: features[content][name].size] = features[content][name].ravel()
        chunk[name] = values.reshape(len(inks), *array.dims.values())
    return chunk


def _inks(store: Store, references: bool, wanted: set[tuple[int, str]]) -> dict[str, Ink]:
    keys = {key for key, _ in wanted}
    if references:  # a withdrawn reference's row has no ink
        stored = store.read(REFERENCES, keys).filter(pc.field("outcome") == USED)
    else:
        stored = store.read(SIGNATURES, keys)
    stored = stored.filter(pc.field("content").isin([content for _, content in wanted]))
    rows = {row.content: row for row in to_rows(InkRow, stored)}
    if any(content not in rows for _, content in wanted):
        raise ParaphError("Some of these signatures have been removed since. Open the features again.")
    return dict(zip(rows, store.inks(list(rows.values())), strict=True))
