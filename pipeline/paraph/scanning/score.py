"""Judging stored signatures. Scans and re-scorings share this stage."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, islice

import pyarrow as pa

from paraph.runtime.session import Session
from paraph.runtime.shuffle import merge
from paraph.scanning.extract import ERASED
from paraph.scanning.judge import judge
from paraph.scanning.questioned import Questioned
from paraph.store.columns import to_columns
from paraph.store.scratch import JOBS, Job
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, SignatureRow, VerdictRow
from paraph.store.versions import ModelVersion
from paraph.verdicts import Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.features import features_of
from paraph.workspace.items import tombstones
from paraph.workspace.signatures import signatures_of

_LEAST_BATCH, _MOST_BATCH = 128, 2048
_LOST = "Its stored signature was lost. The next scan reads it from the archive again."


def score(
    session: Session,
    batches: list[Segment],
    version: ModelVersion,
    budget: Mapping[str, float],
    *,
    afresh: bool,
) -> list[Segment]:
    """Verdicts, not yet committed. Unless `afresh`, one that says nothing new is not reported again."""
    judged = session.commit_each(
        "judge-items", _judge, in_tasks(session, batches), version, budget, afresh, unit="items"
    )
    return merge(session, VERDICTS, judged)


def batch_size(session: Session, jobs: list[Segment]) -> int:
    """Judging is quick, and each task first waits on a dozen reads. So tasks are few."""
    return session.share(rows_in(jobs), _LEAST_BATCH, _MOST_BATCH, turns=1)


def in_tasks(session: Session, batches: list[Segment]) -> list[list[Segment]]:
    """Neighbouring batches, shared out evenly."""
    tasks = min(len(batches), math.ceil(rows_in(batches) / batch_size(session, batches)))
    return [batches[n * len(batches) // tasks : (n + 1) * len(batches) // tasks] for n in range(tasks)]


def load_questioned(
    store: Store, version: ModelVersion, jobs: Sequence[Job]
) -> tuple[list[Questioned], list[Segment]]:
    """What is stored of each job's item, and the segments of any features that had to be made."""
    found = [rows or [_lost(job)] for job, rows in zip(jobs, signatures_of(store, jobs), strict=True)]
    usable = [[row for row in rows if not (row.problem or row.in_pair)] for rows in found]
    views, new_features = features_of(store, load_basis(store, version), list(chain(*usable)))
    features = chain(*views)
    items = [
        Questioned.of(job, rows, list(islice(features, len(scored))), lambda row: store.inks([row])[0])
        for job, rows, scored in zip(jobs, found, usable, strict=True)
    ]
    return items, new_features


def _judge(
    store: Store, batches: list[Segment], version: ModelVersion, budget: Mapping[str, float], afresh: bool
) -> list[Segment]:
    every, new_features = load_questioned(store, version, store.batch(JOBS, *batches))
    items = [one for one in every if one.signatures[0].problem != ERASED]
    rows = to_columns(VerdictRow, judge(store, version, budget, items, afresh=afresh))
    if erased := [one.job for one in every if one.signatures[0].problem == ERASED]:
        images = [job.previous.image_sha256 for job in erased]
        rows = pa.concat_tables([rows, tombstones(erased, images, [store.run] * len(erased))])
    return new_features + store.write(VERDICTS, rows, scratch=True)


def _lost(job: Job) -> SignatureRow:
    return SignatureRow(item=job.item_id, day=job.day, problem=Verdict.UNREADABLE, detail=_LOST, retry=True)
