"""Erasing a writer, or old items: segments are written again without their rows."""

from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from paraph.maintenance.erasure import Erasure, among, like
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align, copy_rows
from paraph.store.columns import to_rows, with_columns
from paraph.store.keys import account_key, writer_key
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
    SHIFTS,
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
    #: The same for `Erasure.history`, and the claims under which that lies.
    history: list[Segment] = field(default_factory=list)
    claims: set[int] = field(default_factory=set)


def survey(session: Session, erasure: Erasure) -> Survey:
    """With the reports that an earlier try found, since their rows may be gone by now."""
    store = session.store
    earlier = store.snapshot.facts.get(_fact(erasure), {"run": "", "shown_by": []})
    is_settled = store.snapshot.facts.get(f"run/{earlier['run']}", {}).get("state") == "finished"
    whole = Survey(runs=set(earlier["shown_by"] if not (erasure.before and is_settled) else ()))
    parts = align(session, VERDICTS.full, store.segments(VERDICTS), store.segments(REPORTED))
    for part in session.map("survey-removal", _survey, parts, erasure):
        whole.items += part.items
        whole.runs |= part.runs
        whole.exceptions += part.exceptions
        whole.history += part.history
        whole.claims |= part.claims
    return whole


def was_begun(store: Store, erasure: Erasure) -> bool:
    return _fact(erasure) in store.snapshot.facts


def _fact(erasure: Erasure) -> str:
    if erasure.account:
        return f"removal/{account_key(erasure.account.number)}"
    return f"removal/{min(map(writer_key, erasure.writers), default='before')}"


def tainted_bases(store: Store, erasure: Erasure, *, even_by_averages: bool) -> set[str]:
    """The bases that hold something of the writers. Every model on one may hold a trace of them."""
    parts = [(segment.tag, store.batch(BASES, segment)[0]) for segment in store.segments(BASES)]
    earlier = store.snapshot.facts.get(_fact(erasure), {}).get("tainted", [])  # by a try that was interrupted
    return {
        tag
        for tag, part in parts
        if tag in earlier or (erasure.writers & set(part.writers) and (part.is_personal or even_by_averages))
    }


def erase(session: Session, erasure: Erasure, found: Survey, tainted: set[str]) -> None:
    """One commit erases all but the `tainted` bases, which go once there is a new one."""
    store, keys = session.store, found.claims | erasure.own | erasure.shared
    work = store.segments(VERDICTS)
    for table in (SIGNATURES, FEATURES):
        work += store.segments(table) if erasure.before else store.segments(table, keys)
    for personal in (REFERENCES, MODELS, SHIFTS, MANDATES):
        work += store.segments(personal, keys)
    work += [segment for segment in store.segments(BASES) if erasure.writers and segment.tag not in tainted]
    history = found.history + _lost_references(store, erasure)
    remade = session.map("erase-rows", _erase, work, erasure, found.exceptions, history)
    facts = {_fact(erasure): {"run": store.run, "shown_by": sorted(found.runs), "tainted": sorted(tainted)}}
    session.run.commit(
        [segment for new in remade for segment in new or ()],
        [old.name for old, new in zip(work, remade, strict=True) if new is not None],
        facts if erasure.before else facts | {"unpublished": True},
    )


def drop_bases(session: Session, tags: set[str]) -> None:
    """Drop these bases with their versions, models and shifts, and the features that no other one reads."""
    snapshot = session.store.snapshot
    lost = [version for version in versions(snapshot) if version.basis in tags]
    recipes = {version.recipe for version in versions(snapshot) if version not in lost}
    doomed = [
        segment.name
        for segment in snapshot.segments
        if segment.tag.partition(":")[0] in tags
        or (segment.table == FEATURES.name and segment.tag not in recipes)
    ]
    if tags:
        session.run.commit(drop=doomed, facts={f"version/{version.number}": None for version in lost})


def _survey(store: Store, part: Part, erasure: Erasure) -> Survey:
    stored = store.read(VERDICTS, part.span, among=part.inputs[0])
    doomed = stored.filter(erasure.verdicts(stored))
    keys = {*doomed["key"].to_pylist(), *erasure.keys}
    reported = store.read(REPORTED, part.span, among=part.inputs[1]).filter(among("key", frozenset(keys)))
    history = erasure.history(stored)
    return Survey(
        len(doomed["item"].unique()),
        set(reported["run"].to_pylist()),
        _signatures_of(store, latest(_BY_IMAGE, stored).filter(erasure.exceptions(stored))),
        _signatures_of(store, history),
        set(history["claim"].to_pylist()),
    )


def _signatures_of(store: Store, verdicts: pa.Table) -> list[Segment]:
    found = ever_found(store, set(verdicts["claim"].to_pylist()), verdicts["item"].to_pylist())
    theirs = like(verdicts.rename_columns({"key": "item_key", "claim": "key"}), "key", "item", "fingerprint")
    return store.write(SIGNATURES, found.filter(theirs), scratch=True)


def _lost_references(store: Store, erasure: Erasure) -> list[Segment]:
    """As scratch signatures, by which their features are found: those that go although their writer stays."""
    rows = store.read(REFERENCES, set(erasure.shared))
    lost = rows.filter(erasure.personal(rows)).select(["key", "item", "fingerprint", "content"])
    return store.write(SIGNATURES, with_columns(SignatureRow, lost), scratch=True)


def _without_names(store: Store, segment: Segment, erasure: Erasure) -> list[Segment] | None:
    (part,) = store.batch(BASES, segment)
    if erasure.writers.isdisjoint(part.writers):
        return None
    writers = tuple("" if writer in erasure.writers else writer for writer in part.writers)
    return store.write(BASES, [replace(part, writers=writers)], store.records([part]), tag=segment.tag)


def _erase(
    store: Store, segment: Segment, erasure: Erasure, exceptions: list[Segment], history: list[Segment]
) -> list[Segment] | None:
    """What takes the place of `segment`, or None if it stays."""
    if segment.table == BASES.name:
        return _without_names(store, segment, erasure)
    rows, earlier = store.read(TABLES[segment.table], among=[segment]), store.read(SIGNATURES, among=history)
    if segment.table == VERDICTS.name:
        is_doomed = erasure.verdicts(rows) | like(
            earlier.rename_columns({"key": "claim"}), "claim", "item", "fingerprint"
        )
    elif segment.table in _TOLD_BY:
        told_by = _TOLD_BY[segment.table]
        is_doomed = erasure.inks(store.read(SIGNATURES, among=exceptions), told_by)
        is_doomed |= like(earlier, "key", "item", told_by)
    else:
        is_doomed = erasure.personal(rows)
    doomed, kept = rows.filter(is_doomed), rows.filter(~is_doomed)
    if not len(doomed):
        return None
    if segment.table == VERDICTS.name:
        images, runs = doomed["image_sha256"].to_pylist(), doomed["run"].to_pylist()
        kept = pa.concat_tables([kept, tombstones(to_rows(ItemRow, doomed), images, runs)])
    if (
        segment.table == MANDATES.name and not erasure.account
    ):  # an account's terms outlive whoever stated them
        has_terms = pc.field("two_signatures_above").is_valid() | pc.field("closed").is_valid()
        rules = doomed.filter(among("key", erasure.shared) & has_terms)
        terms = ["key", "revision", "account", "routing", "two_signatures_above", "closed"]
        kept = pa.concat_tables([kept, with_columns(Mandate, rules.select(terms), writer="", withdrawn=True)])
    return copy_rows(store, [segment], kept)
