"""The costly stage: from images in the archive to ink and features in the store."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.items import Item
from paraph.examination import Examination, Search
from paraph.runtime.decoder import examine_items
from paraph.runtime.session import Session
from paraph.runtime.shuffle import batches
from paraph.scanning.judge import signature_row
from paraph.store.columns import to_rows
from paraph.store.inks import ink_arrays
from paraph.store.keys import digest
from paraph.store.runs import run_records
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store, latest
from paraph.store.tables import FEATURES, SIGNATURES, VERDICTS, Entry, Signature
from paraph.store.versions import ModelVersion, Settings
from paraph.workspace.basis import load_basis
from paraph.workspace.features import feature_row

#: A signature's `problem` where its item was erased and has come back with the same image and claim.
ERASED = "erased"
_LEAST_BATCH = 8


def extract(session: Session, entries: list[Segment], version: ModelVersion) -> list[Segment]:
    """Store the signatures of scratch entries that are keyed by claim. Returns the entries in batches."""
    work = batches(session, VERDICTS, entries, session.share(rows_in(entries), _LEAST_BATCH, SIGNATURES.full))
    session.commit_each("extract-signatures", _extract, work, version, _scan_began(session), unit="items")
    return work


def claim_digest(item: Item) -> str:
    """Of what makes an item another cheque, where its file's time or place does not."""
    return digest(
        item.page, item.box, item.writer, item.account, item.routing, item.serial, item.amount, item.date
    )


def stored_signatures(store: Store, claims: set[int], items: Sequence[str]) -> list[Signature]:
    """What was found on these items, now or when they had other content."""
    rows = store.read(SIGNATURES, claims)
    rows = rows.filter(pc.is_in(rows["item"], pa.array(items, pa.string())))
    return to_rows(Signature, latest(SIGNATURES, rows))


def signatures_of(store: Store, entries: Sequence[Entry]) -> list[Signature | None]:
    rows = stored_signatures(store, {entry.claim for entry in entries}, [entry.item for entry in entries])
    stored = {(row.item, row.fingerprint): row for row in rows}
    return [stored.get((entry.item, entry.fingerprint)) for entry in entries]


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


def _extract(store: Store, batch: Segment, version: ModelVersion, scan: str) -> list[Segment]:
    entries = store.batch(VERDICTS, batch)
    known = stored_signatures(store, {entry.claim for entry in entries}, [entry.item for entry in entries])
    done = {(row.item, row.fingerprint) for row in known if not row.retry}
    first_seen = {(row.item, row.image): row.scan for row in known}
    entries = [entry for entry in entries if not entry.stamp or (entry.item, entry.fingerprint) not in done]

    basis, rule = load_basis(store, version, ("vocabulary",)), Settings.of(store.snapshot).accounts
    rows, inks, features = [], [], []
    searches = (Search(entry.layout, entry.region) for entry in entries)
    for entry, seen in zip(entries, examine_items(entries, searches), strict=True):
        if (
            entry.erased
            and entry.gist == claim_digest(entry)
            and seen.image_sha256 in (entry.image_sha256, None)
        ):
            seen = Examination(problem=ERASED, retry=seen.retry)
        row = signature_row(entry, seen, first_seen.get((entry.item, seen.image), entry.scan or scan), rule)
        rows.append(replace(row, revision=store.snapshot.number))
        inks.append(ink_arrays(seen.ink))
        if seen.ink:
            features.append(basis.method.extract(basis.vocabulary, seen.ink))
    described = [feature_row(row) for row in rows if row.content]
    return store.write(SIGNATURES, rows, inks) + store.write(
        FEATURES, described, features, tag=version.recipe
    )
