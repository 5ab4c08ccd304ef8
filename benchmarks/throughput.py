"""Scanning, re-scoring and enrolling, against Pillow's decoding and against each other."""

from benchmarks import workload
from benchmarks.workload import (
    REFERENCES,
    cluster,
    decoding_seconds,
    fresh,
    manifest,
    seconds,
    seconds_an_item,
)

import paraph

ITEMS = 2000


def rows(folder, options, items=ITEMS):
    crops = workload.signatures(folder, options.signatures, items)
    cheques = workload.cheques(folder, options.cheques, items // 2)
    with cluster(2) as client:
        paraph.enrol(folder / "crops", manifest(folder, crops.references), client=client)
        paraph.enrol(folder / "pages", manifest(folder, cheques.references), client=client)
        on_two, _ = seconds_an_item(folder / "crops", crops.questioned, client)

    with cluster(1) as client:
        on_one, scanned = seconds_an_item(folder / "crops", crops.questioned, client)
        yield (
            "`scan`, one more signature, against Pillow's decoding",
            _against_pillow(on_one, crops),
            "at most 7 times",
        )
        cheque, _ = seconds_an_item(folder / "pages", cheques.questioned, client)
        yield "`scan`, one more cheque, likewise", _against_pillow(cheque, cheques), "at most 12 times"
        cheque, _ = seconds_an_item(folder / "pages", cheques.questioned, client, tables_only=True)
        yield "The same without its pictures, as once the page is full", _against_pillow(cheque, cheques), ""
        yield "Two workers' throughput against one's", f"{on_one / on_two:.2f} times", "1.8 times"

        few = sorted({str(row["writer"]) for row in crops.questioned[: items // 8]})
        short = paraph.rescore(scanned, writers=few, client=client).found
        extra = seconds(paraph.rescore, scanned, client=client) - seconds(
            paraph.rescore, scanned, writers=few, client=client
        )
        yield (
            "`rescore`'s throughput against `scan`'s",
            on_one * (len(crops.questioned) - short) / extra,
            "10 times",
        )

        # The scanned signatures serve as new writers' references; the basis is frozen by now.
        newcomers = [
            {"path": row["path"], "writer": f"new {row['writer']}"}
            for index, row in enumerate(crops.questioned[: items // 2])
            if index % 19 < REFERENCES
        ]
        enrolling = seconds(paraph.enrol, fresh(folder / "crops"), manifest(folder, newcomers), client=client)
        each = enrolling / len(newcomers) * REFERENCES
        yield (
            "`enrol`, a writer with 5 references",
            f"{each / on_one:.0f} items' scanning ({each:.2f} s)",
            "50 items",
        )

    before, after = (paraph.status(workspace).tables for workspace in (folder / "crops", scanned))
    an_item = sum(after[name].bytes - before[name].bytes for name in after) / len(crops.questioned)
    a_writer = (before["models"].bytes + before["mandates"].bytes) / before["models"].rows
    yield "Stored size", f"{an_item / 1000:.1f} KB an item, {a_writer / 1000:.0f} KB a writer", "8 KB, 64 KB"


def _against_pillow(an_item, load):
    return f"{an_item / decoding_seconds(load.questioned):.1f} times ({an_item * 1000:.1f} ms)"
