"""What grows with a workspace or an archive, at the size that the sizing page projects. No image is read."""

from collections import deque

import numpy as np
from benchmarks.workload import seconds

from paraph.archive.manifests.manifest import Manifest
from paraph.archive.manifests.spelling import Spelling
from paraph.places import Place
from paraph.store.keys import ALL_KEYS
from paraph.store.log import Change, Log
from paraph.store.segments import Segment
from paraph.store.tables import FEATURES, SIGNATURES

ITEMS = 100_000_000
LISTED, SHARES = 400_000, 32


def rows(folder, options, items=ITEMS, listed=LISTED):
    log, count = Log(Place.of(folder / "workspace")), items // SIGNATURES.full
    segments = [_segment(table.name, n, count) for n in range(count) for table in (SIGNATURES, FEATURES)]
    snapshot = log.commit(log.latest(), lambda _: Change(segments))
    checkpoint = seconds(log.save_checkpoint, snapshot)
    commit = seconds(log.commit, snapshot, lambda _: Change([_segment(SIGNATURES.name, count, count + 1)]))
    log.save_checkpoint(log.latest(snapshot))
    opening, catalogue = seconds(log.latest), log.latest().segments
    keys = np.random.default_rng(0).integers(ALL_KEYS.stop, size=9).tolist()
    finding = min(seconds(catalogue.holding, SIGNATURES.name, {key}) for key in keys)
    yield (
        f"The catalogue of {items:,} items ({len(segments):,} segments)",
        f"{catalogue.columns.nbytes / 1e6:.0f} MB; {opening:.2f} s to open, {commit:.2f} s a commit, "
        f"{checkpoint:.2f} s a checkpoint, {finding * 1000:.0f} ms to find a key",
        "",
    )

    manifest = folder / "manifest.csv"
    lines = (f"day-{n // 1000}/{n}.tif,{n % 9973},{n},{n % 5000}.25,2026-01-02\n" for n in range(listed))
    manifest.write_text("path,account,serial,amount,date\n" + "".join(lines))
    parts = (Manifest(Place.of(manifest), Spelling(), shares=shares) for shares in (1, SHARES))
    alone, shared = (seconds(deque, part, maxlen=0) / listed * 1e6 for part in parts)
    yield "Reading a manifest's row", f"{alone:.0f} µs in one task, {shared:.0f} µs in each of {SHARES}", ""


def _segment(table, number, count):
    name, width = f"segments/{table}/20270101-000000-scan-0a1b2c/{number:016x}", ALL_KEYS.stop // count
    checksums = dict.fromkeys((".parquet", ".zarr.zip"), f"{hash(name) % 2**64:016x}")
    tag = "0123456789abcdef" * 2 * (table == FEATURES.name)
    return Segment(
        name, table, tag, SIGNATURES.full, number * width, (number + 1) * width - 1, 10**6, checksums
    )
