"""Judging stored signatures. Scans and re-scorings share this stage."""

import math
from collections.abc import Mapping
from functools import cache, partial

from paraph.finding.signature import Ink
from paraph.runtime.session import Session
from paraph.runtime.shuffle import merge
from paraph.scanning.extract import ERASED, claim_digest, signatures_of
from paraph.scanning.judge import Case, judge
from paraph.store.keys import digest, item_key, number
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import VERDICTS, Entry, Signature
from paraph.store.versions import ModelVersion
from paraph.verdicts import Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.features import features_of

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


def batch_size(session: Session, entries: list[Segment]) -> int:
    """Judging is quick, and each task first waits on a dozen reads. So tasks are few."""
    return session.share(rows_in(entries), _LEAST_BATCH, _MOST_BATCH, turns=1)


def in_tasks(session: Session, batches: list[Segment]) -> list[list[Segment]]:
    """Neighbouring batches, shared out evenly."""
    tasks = min(len(batches), math.ceil(rows_in(batches) / batch_size(session, batches)))
    return [batches[n * len(batches) // tasks : (n + 1) * len(batches) // tasks] for n in range(tasks)]


def erased(entry: Entry) -> Entry:
    """Just enough of an entry to know the item again."""
    return Entry(
        key=item_key(entry.item),
        item=entry.item,
        source="",
        fingerprint=entry.fingerprint,
        image_sha256=entry.image_sha256,
        gist=claim_digest(entry),
        listed=entry.listed,
        revision=entry.revision,
        run=entry.run,
        erased=True,
    )


def cases_of(store: Store, version: ModelVersion, entries: list[Entry]) -> tuple[list[Case], list[Segment]]:
    """What is stored of each entry, and the segments of any features that had to be made."""
    signatures = [
        found or _lost(entry) for entry, found in zip(entries, signatures_of(store, entries), strict=True)
    ]
    inked = [signature for signature in signatures if signature.content]
    views, new_features = features_of(store, load_basis(store, version), inked)
    features = {signature.content: view for signature, (view,) in zip(inked, views, strict=True)}
    cases = [
        Case(entry, signature, features.get(signature.content), cache(partial(_ink, store, signature)))
        for entry, signature in zip(entries, signatures, strict=True)
    ]
    return cases, new_features


def _judge(
    store: Store, batches: list[Segment], version: ModelVersion, budget: Mapping[str, float], afresh: bool
) -> list[Segment]:
    every, new_features = cases_of(store, version, store.batch(VERDICTS, *batches))
    rows = [erased(case.entry) for case in every if case.signature.problem == ERASED]
    cases = [case for case in every if case.signature.problem != ERASED]
    before = [(case.entry.verdict, case.entry.score) for case in cases]
    judge(store, version, budget, cases)
    for case, (verdict, earlier_score) in zip(cases, before, strict=True):
        entry = case.entry
        entry.key, entry.run, entry.erased = item_key(entry.item), store.run, False
        gist = digest(entry.image_sha256, claim_digest(entry), entry.verdict)
        if afresh or gist != entry.gist:
            # Overlapping scans arrive at the same number, so only one of them reports the item.
            entry.verdict_id = number(entry.item, entry.verdict_id, gist, version.number, entry.budget)
            entry.gist = gist
            entry.previous_verdict, entry.previous_score = verdict or None, earlier_score
        rows.append(entry)
    return new_features + store.write(VERDICTS, rows, scratch=True)


def _lost(entry: Entry) -> Signature:
    return Signature(item=entry.item, day=entry.day, problem=Verdict.UNREADABLE, detail=_LOST, retry=True)


def _ink(store: Store, signature: Signature) -> Ink:
    return store.inks([signature])[0]
