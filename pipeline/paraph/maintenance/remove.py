"""Erasing a writer, or old items: segments are written again without their rows."""

from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from paraph.maintenance.erasure import Erasure, among
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align, copy_rows
from paraph.store.columns import to_rows, with_columns
from paraph.store.keys import writer_key
from paraph.store.rows import latest
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import (
    BASES,
    FEATURES,
    MANDATES,
    MODELS,
    REFERENCES,
    REPORTED,
    SIGNATURES,
    TABLES,
    VERDICTS,
    ItemRow,
    Mandate,
    SignatureRow,
)
from paraph.store.versions import versions
from paraph.workspace.items import tombstones
from paraph.workspace.signatures import ever_found

#: Of an item's verdicts on one image and claim, the last says whose signature it is.
_BY_IMAGE = replace(VERDICTS, identity=("item", "fingerprint"))
_TOLD_BY = {SIGNATURES.name: "fingerprint", FEATURES.name: "content"}


@dataclass
class Survey:
    items: int = 0
    #: The runs whose reports show any of it.
    runs: set[str] = field(default_factory=set)
    #: Scratch copies of the signatures of the items that are `Erasure.exceptions`.
    exceptions: list[Segment] = field(default_factory=list)


def survey(session: Session, erasure: Erasure) -> Survey:
    store, whole = session.store, Survey()
    parts = align(session, VERDICTS.full, store.segments(VERDICTS), store.segments(REPORTED))
    for part in session.map("survey-removal", _survey, parts, erasure):
        whole.items += part.items
        whole.runs |= part.runs
        whole.exceptions += part.exceptions
    return whole


def tainted_bases(store: Store, writer: str | None) -> set[str]:
    """The bases whose sample holds this writer. Every model on one may hold a trace of them."""
    parts = [(segment.tag, store.batch(BASES, segment)[0]) for segment in store.segments(BASES)]
    return {tag for tag, part in parts if writer in part.writers}


def erase(session: Session, erasure: Erasure, exceptions: list[Segment]) -> None:
    """One commit erases all."""
    store, keys = session.store, set(erasure.own | erasure.shared)
    work = store.segments(VERDICTS)
    for table in (SIGNATURES, FEATURES):
        work += store.segments(table) if erasure.before else store.segments(table, keys)
    for personal in (REFERENCES, MODELS, MANDATES):
        work += store.segments(personal, keys)
    remade = session.map("erase-rows", _erase, work, erasure, exceptions)
    session.run.commit(
        [segment for new in remade for segment in new or ()],
        [old.name for old, new in zip(work, remade, strict=True) if new is not None],
        {"unpublished": True} if erasure.writer else None,
    )


def drop_bases(session: Session, tags: set[str]) -> None:
    """Drop these bases with their versions and models, and the features that no other version reads."""
    snapshot = session.store.snapshot
    lost = [version for version in versions(snapshot) if version.basis in tags]
    recipes = {version.recipe for version in versions(snapshot) if version not in lost}
    doomed = [
        segment.name
        for segment in snapshot.segments
        if segment.tag in tags or (segment.table == FEATURES.name and segment.tag not in recipes)
    ]
    if tags:
        session.run.commit(drop=doomed, facts={f"version/{version.number}": None for version in lost})


def _survey(store: Store, part: Part, erasure: Erasure) -> Survey:
    stored = store.read(VERDICTS, part.span, among=part.inputs[0])
    doomed = stored.filter(erasure.verdicts(stored))
    keys = {*doomed["key"].to_pylist(), *([writer_key(erasure.writer)] if erasure.writer else [])}
    reported = store.read(REPORTED, part.span, among=part.inputs[1]).filter(among("key", frozenset(keys)))
    exceptions = to_rows(ItemRow, latest(_BY_IMAGE, stored).filter(erasure.exceptions(stored)))
    images = {(row.item_id, row.fingerprint) for row in exceptions}
    found = ever_found(store, {row.claim for row in exceptions}, [row.item_id for row in exceptions])
    signatures = [one for one in to_rows(SignatureRow, found) if (one.item, one.fingerprint) in images]
    written = store.write(SIGNATURES, signatures, scratch=True)
    return Survey(len(doomed["item"].unique()), set(reported["run"].to_pylist()), written)


def _erase(
    store: Store, segment: Segment, erasure: Erasure, exceptions: list[Segment]
) -> list[Segment] | None:
    """What takes the place of `segment`, or None if it stays."""
    rows = store.read(TABLES[segment.table], among=[segment])
    if segment.table == VERDICTS.name:
        is_doomed = erasure.verdicts(rows)
    elif segment.table in _TOLD_BY:
        is_doomed = erasure.inks(store.read(SIGNATURES, among=exceptions), _TOLD_BY[segment.table])
    else:
        is_doomed = pc.field("writer") == erasure.writer
    doomed, kept = rows.filter(is_doomed), rows.filter(~is_doomed)
    if not len(doomed):
        return None
    if segment.table == VERDICTS.name:
        images, runs = doomed["image_sha256"].to_pylist(), doomed["run"].to_pylist()
        kept = pa.concat_tables([kept, tombstones(to_rows(ItemRow, doomed), images, runs)])
    if segment.table == MANDATES.name:  # an account's need for two signatures outlives whoever stated it
        rules = doomed.filter(among("key", erasure.shared) & pc.field("two_signatures_above").is_valid())
        terms = ["key", "revision", "account", "routing", "two_signatures_above"]
        kept = pa.concat_tables([kept, with_columns(Mandate, rules.select(terms), writer="", withdrawn=True)])
    return copy_rows(store, [segment], kept)
