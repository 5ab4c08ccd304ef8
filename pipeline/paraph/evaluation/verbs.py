"""The verb that measures methods on labelled data."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Unpack

import numpy as np

from paraph.archive.items import Item
from paraph.arguments import converting
from paraph.checks.budget import by_amount
from paraph.enrolment.fit import parameters_of
from paraph.enrolment.verbs import enrol
from paraph.errors import ParaphError
from paraph.evaluation.sets import Split, as_manifest, split_sets
from paraph.evaluation.trials import try_methods
from paraph.finding.signature import FINDER_VERSION
from paraph.methods.base import Method
from paraph.methods.metrics import Outcomes
from paraph.methods.registry import DEFAULT_METHOD, make_method
from paraph.options import Client, ClusterOptions
from paraph.places import Location, Place
from paraph.reports.evaluation.figures import Evaluation, Measurement, score_table
from paraph.reports.evaluation.page import render_evaluation
from paraph.reports.summary import as_json
from paraph.reports.tables import table_writer
from paraph.runtime.batch import session_on
from paraph.runtime.cluster import connect, package_versions
from paraph.store.keys import digest
from paraph.store.runs import SUMMARY, new_run, report_place
from paraph.store.tables import USED
from paraph.verdicts import DEFAULT_BUDGET

logger = logging.getLogger(__name__)


class _Variant(NamedTuple):
    label: str
    method: Method


@converting
def evaluate(
    sets: Location | Sequence[Location],
    *,
    methods: str | Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    references: int = 10,
    writers: int | None = None,
    protocol: str = "fixed",
    budget: float = DEFAULT_BUDGET,
    identify: bool = True,
    workspace: Location | None = None,
    report: Location | None = None,
    **cluster: Unpack[ClusterOptions],
) -> Evaluation:
    """Error rates on labelled sets, for each method with each combination of the values in `sweep`.

    Signatures, features and models are kept for the next evaluation in `workspace`, apart from its own.
    """
    listed = sets if isinstance(sets, Sequence) and not isinstance(sets, str) else [sets]
    folders = list(dict.fromkeys(map(Place.of, listed)))
    names = [methods] if isinstance(methods, str) else methods or [DEFAULT_METHOD]
    variants = list(_variants(names, parameters or {}, sweep or {}))
    percentages, run = by_amount(budget), new_run("evaluate", "models").name
    kept = Place.of(workspace) / "evaluations" if workspace else None
    wanted = Place.of(report) if report else None
    home = kept or wanted
    folder = report_place(home, run, wanted) if home else None
    splits = split_sets(folders, protocol, references, writers)
    _check_files(splits)

    with connect(cluster) as client, _room(kept, client) as room:
        folds = [_fold(room, split, variants, percentages, identify, client) for split in splits]

    measured = []
    for index, (label, method) in enumerate(variants):
        by_fold = {split.name: outcomes[index] for split, (outcomes, _) in zip(splits, folds, strict=True)}
        by_fold[""] = Outcomes.joined(list(by_fold.values()))
        measured += [
            (Measurement.of(label, fold, method.name, parameters_of(method), outcomes), outcomes)
            for fold, outcomes in by_fold.items()
        ]
    every = measured[-1][1]
    evaluation = Evaluation(
        run=run,
        report=folder.url if folder else None,
        sets=[folder.url for folder in folders],
        protocol=protocol,
        writers=len(set(every.writer)),
        references=max(Counter(item.writer for item in splits[0].references).values()),
        budget=budget,
        items=every.counts(),
        measurements=[measurement for measurement, _ in measured],
        warnings=list(_warnings(sum((left_out for _, left_out in folds), Counter()), every)),
        versions=package_versions(),
    )
    for warning in evaluation.warnings:
        logger.warning("%s", warning)
    if folder:
        _write_report(folder, evaluation, [pair for pair in measured if not pair[0].fold])
    return evaluation


def _variants(names: Sequence[str], fixed: Mapping[str, Any], sweep: Mapping[str, Any]) -> Iterator[_Variant]:
    for name, values in sweep.items():
        if not (values and isinstance(values, list | tuple | range)):
            raise ParaphError(f"A sweep needs a list of values for {name}, such as [1,2,3], not {values!r}.")
    for name, *values in product(dict.fromkeys(names), *sweep.values()):
        swept = dict(zip(sweep, values, strict=True))
        label = " ".join([name, *(f"{k}={json.dumps(v, separators=(',', ':'))}" for k, v in swept.items())])
        yield _Variant(label, make_method(name, {**fixed, **swept}))


def _check_files(splits: Sequence[Split]) -> None:
    """A scan goes on past a missing file. Here it would pass for an error of the method."""
    items = [item for split in splits for item in (*split.references, *split.questioned)]
    if missing := [
        item.source for item in items if not item.file_version and not Place(item.source).exists()
    ]:
        raise ParaphError(f"{len(set(missing)):,} of the listed images are missing, such as {missing[0]}.")


@contextmanager
def _room(kept: Place | None, client: Client) -> Iterator[Place]:
    if kept:
        yield kept
        return
    with TemporaryDirectory(prefix="paraph-evaluation-") as folder:
        if not all(client.run(os.path.isdir, folder).values()):
            raise ParaphError(
                "The workers do not share this machine's disk. Name a workspace that all can reach."
            )
        yield Place.of(folder)


def _fold(
    room: Place,
    split: Split,
    variants: Sequence[_Variant],
    budget: Mapping[str, float],
    identify: bool,
    client: Client,
) -> tuple[list[Outcomes], Counter[str]]:
    """Each variant's outcomes, and the references that were left out, by reason."""
    # A cohort is frozen once it is fitted, so other references, or another finder, get their own workspace.
    workspace = room / digest(
        FINDER_VERSION,
        *((i.item, i.source, i.file_version, i.writer, i.page, i.box) for i in split.references),
    )
    references, questioned = (_manifest(workspace, items) for items in (split.references, split.questioned))
    methods = [variant.method for variant in variants]
    enrolment = enrol(
        workspace.url,
        references.url,
        method=methods[0].name,
        parameters=parameters_of(methods[0]),
        client=client,
    )
    with session_on(client, workspace, new_run("evaluate", "models", questioned)) as work:
        outcomes = list(try_methods(work, questioned, methods, budget, identify))
    return outcomes, Counter({why: count for why, count in enrolment.references.items() if why != USED})


def _manifest(workspace: Place, items: Sequence[Item]) -> Place:
    table = as_manifest(items)
    place = workspace / f"manifests/{digest(table)}.csv"
    place.write(table)
    return place


def _warnings(left_out: Counter[str], outcomes: Outcomes) -> Iterator[str]:
    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())

    if left_out:
        yield f"Some references were left out: {listed(left_out)}."
    if unscored := Counter(
        outcomes.verdict[np.isinf(outcomes.score) & (outcomes.truth != "unsigned")].tolist()
    ):
        yield f"Some signed items got no score, and count as the lowest: {listed(unscored)}."


def _write_report(
    folder: Place, evaluation: Evaluation, wholes: Sequence[tuple[Measurement, Outcomes]]
) -> None:
    with table_writer(folder, "scores") as add_scores:
        for each, outcomes in wholes:
            add_scores(score_table(each.label, outcomes))
    (folder / "index.html").write(render_evaluation(evaluation, wholes).encode())
    if not (folder / SUMMARY).create(as_json(evaluation).encode()):
        raise ParaphError(f"Another run has finished a report at {folder}.")
