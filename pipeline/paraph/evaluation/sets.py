"""Labelled sets, and how a protocol splits them into references and questioned items."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from paraph.archive.items import Item
from paraph.archive.manifests.manifest import Manifest
from paraph.archive.manifests.spelling import Spelling
from paraph.archive.manifests.spreadsheets import Spreadsheet
from paraph.errors import ParaphError
from paraph.methods.metrics import TRUTHS
from paraph.places import Place
from paraph.types import Box

_UNLABELLED = "unlabelled"
#: The rotation's three sets of signatures, in the order in which each is tested on the other two.
_TESTED = {"A,B > C": 2, "B,C > A": 0, "A,C > B": 1}

Writer = TypeVar("Writer")


@dataclass(frozen=True)
class Split:
    """Some writers' references, and items that claim those writers. An item's truth is in its `extra`."""

    references: list[Item]
    questioned: list[Item]
    #: Empty unless this is one fold of several.
    name: str = ""


def split_sets(folders: Sequence[Place], protocol: str, references: int, writers: int | None) -> list[Split]:
    """The folds of `protocol`. Several sets give their writers in turn, each under the set's name."""
    if references < 1 or (writers is not None and writers < 1):
        raise ParaphError("An evaluation needs at least one writer, and one reference for each.")
    names = [folder.name for folder in folders]
    prefixes = [
        f"{f.name if names.count(f.name) == 1 else f.url}/" if len(names) > 1 else "" for f in folders
    ]
    sets = list(map(_read_set, folders, prefixes))
    if protocol == "fixed":
        chosen = _in_turn(sets, writers)
        enrolled = [item for writer in chosen for item in writer.references[:references]]
        if questioned := [item for writer in chosen for item in writer.questioned]:
            return [Split(enrolled, questioned)]
        raise ParaphError("No labelled item in questioned.csv claims one of the chosen writers.")
    if protocol == "rotation":
        return _rotation(sets, references, writers)
    raise ParaphError(f"The protocol is fixed or rotation, not {protocol!r}.")


def as_manifest(items: Sequence[Item]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["item", "path", "writer", "truth", "page", *Box._fields])
    rows.writerows([i.item, i.source, i.writer, i.extra.get("truth"), i.page, *(i.box or ())] for i in items)
    return text.getvalue().encode()


def _rotation(sets: list[list[Split]], references: int, writers: int | None) -> list[Split]:
    size, odd = divmod(references, 2)
    if odd:
        raise ParaphError(f"A rotation trains on two equal sets, so give an even number, not {references}.")
    chosen = _in_turn([[own for own in map(_genuine, one) if len(own) >= 3 * size] for one in sets], writers)
    if not chosen:
        raise ParaphError(f"No writer has the {3 * size} genuine signatures that this rotation needs.")
    parts = [[item for own in chosen for item in own[part * size : (part + 1) * size]] for part in range(3)]
    return [
        Split([item for n, part in enumerate(parts) if n != tested for item in part], parts[tested], name)
        for name, tested in _TESTED.items()
    ]


def _genuine(writer: Split) -> list[Item]:
    references = [item._replace(extra={"truth": "genuine"}) for item in writer.references]
    return references + [item for item in writer.questioned if item.extra["truth"] == "genuine"]


def _in_turn(sets: list[list[Writer]], most: int | None) -> list[Writer]:
    return [writer for turn in zip_longest(*sets) for writer in turn if writer is not None][:most]


def _read_set(folder: Place, prefix: str) -> list[Split]:
    """One split a writer, in the order of `references.csv`."""
    if not (folder / "references.csv").exists():
        raise ParaphError(f"{folder} is no labelled set: a folder with references.csv and questioned.csv.")
    writers: dict[str | None, Split] = defaultdict(lambda: Split([], []))
    for item in _items(folder / "references.csv", prefix):
        writers[item.writer].references.append(item._replace(extra={}))

    table = folder / "questioned.csv"
    column = Spreadsheet(table, ["path", "writer", "truth"]).titles["truth"]
    for item in _items(table, prefix):
        truth = item.extra.get(column, _UNLABELLED).lower()
        if truth == _UNLABELLED:
            continue
        if truth not in TRUTHS:
            raise ParaphError(f"{table} has the truth {truth!r}. Write {', '.join(TRUTHS)} or {_UNLABELLED}.")
        # A box here is a label too: it says where paraph should find the signature.
        writers[item.writer].questioned.append(item._replace(box=None, extra={"truth": truth}))
    return list(writers.values())


def _items(table: Place, prefix: str) -> list[Item]:
    items = [item for item in Manifest(table, Spelling()) if isinstance(item, Item)]
    if not items:
        raise ParaphError(f"{table} has no rows.")
    for item in items:
        if item.problem or not item.writer:
            raise ParaphError(f"{table}: {item.problem or f'{item.source} has no writer.'}")
    return [item._replace(item=prefix + item.item, writer=f"{prefix}{item.writer}") for item in items]
