"""The costly stage: from images in the archive to ink and features in the store."""

import datetime
from dataclasses import replace
from functools import partial

from paraph.archive.items import Item
from paraph.examination import Examination
from paraph.finding.signature import FINDER_VERSION
from paraph.runtime.decoder import examine_items
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.store.inks import ink_arrays
from paraph.store.keys import item_key
from paraph.store.rows import Row
from paraph.store.runs import run_records
from paraph.store.scratch import JOBS, Job
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import SECOND_PAGES, SIGNATURES, UNREAD, InkRow, SecondPage, SignatureRow
from paraph.store.versions import ModelVersion, Settings
from paraph.types import Arrays
from paraph.verdicts import Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.features import write_features
from paraph.workspace.items import claim_digest
from paraph.workspace.mandates import Mandates
from paraph.workspace.signatures import signature_rows, stored_signatures

#: A signature's `problem` where its item was erased and has come back with the same image and claim.
ERASED = "erased"
_LEAST_BATCH = 8


def extract(
    session: Session, jobs: list[Segment], version: ModelVersion, refind: bool = False
) -> list[Segment]:
    """Store the signatures that are not stored yet or, with `refind`, are an older finder's.

    Returns the jobs in batches.
    """
    work = batches(session, JOBS, jobs, session.share(rows_in(jobs), _LEAST_BATCH, SIGNATURES.full))
    session.commit_each(
        "extract-signatures", _extract, work, version, _scan_began(session), refind, unit="items"
    )
    return work


def _scan_began(session: Session) -> str:
    """A resumed scan counts as the one that it resumes, so that an interruption changes no item's place."""
    ours = session.run.record
    began = ours.started
    for run in reversed(run_records(session.store.snapshot)):
        if run.began < ours.began and (run.command, run.archive) == (ours.command, ours.archive):
            if run.state == "finished":
                break
            began = run.started
    return began


def _extract(store: Store, batch: Segment, version: ModelVersion, scan: str, refind: bool) -> list[Segment]:
    jobs = store.batch(JOBS, batch)
    stored = {name: rows[0] for name, rows in stored_signatures(store, jobs).items()}
    first_seen = {(row.item, row.image): row.scan for row in stored.values()}

    def finder_of(job: Job) -> int | None:
        """The version that found what is stored of the item's present image, if anything is."""
        row = stored.get((job.item_id, job.fingerprint))
        return row.finder_version if row and job.item.file_version and not row.retry else None

    jobs = [job for job in jobs if (finder := finder_of(job)) is None or (refind and finder < FINDER_VERSION)]
    basis, rule = load_basis(store, version, ("vocabulary",)), Settings.of(store.snapshot).accounts
    rows: list[SignatureRow] = []
    inks: list[Arrays] = []
    features: list[tuple[InkRow, list[Arrays]]] = []
    unread: list[Row] = []
    second_pages: list[SecondPage] = []
    mandates = Mandates(store, rule, (job.item for job in jobs if not job.item.writer))
    for job, seen in zip(jobs, examine_items(store, jobs, partial(_may_be_shared, mandates)), strict=True):
        earlier = stored.get((job.item_id, job.fingerprint))
        if seen.retry and not (earlier and earlier.retry):
            unread.append(Row(key=item_key(job.item_id)))
        if seen.has_second_front:
            second_pages.append(SecondPage(key=item_key(job.item_id), fingerprint=job.fingerprint))
        if seen.problem == Verdict.UNREADABLE and finder_of(job) is not None:
            continue  # an older finder's ink is better than none
        listed = job
        if _is_erased(job, seen):
            listed = replace(job, item=Item(job.item_id, ""))  # its account and amount stay erased too
            seen = Examination(problem=ERASED, retry=seen.retry)
        first = first_seen.get((job.item_id, seen.image), job.scan or scan)
        own = signature_rows(listed, seen, first, rule, store.snapshot.number)
        rows += own
        inks += [ink_arrays(one.ink) for one in seen.both_readings] or [{}]
        if not seen.problem:
            features += [(own[index], [basis.extract(one.ink)]) for index, one in enumerate(seen.signatures)]
    return [
        *store.write(SIGNATURES, rows, inks),
        *write_features(store, basis, features),
        *store.write(UNREAD, unread, tag=datetime.date.today().isoformat()),
        *store.write(SECOND_PAGES, second_pages),
    ]


def _may_be_shared(mandates: Mandates, item: Item) -> bool:
    """Whether it may be judged against several signatories, now or once its account is enrolled."""
    return not item.writer and len(mandates.claim(item).signatories) != 1


def _is_erased(job: Job, seen: Examination) -> bool:
    previous = job.previous
    is_same_image = seen.image_sha256 in (previous.image_sha256, None)
    return bool(previous.erased) and is_same_image and previous.digest == claim_digest(job.item)
