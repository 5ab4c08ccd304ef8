"""Erasing a writer, or old items: segments are written again without their rows."""

import datetime
from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from paraph.stages.score import erased
from paraph.stages.session import Session
from paraph.stages.shuffle import Part, align, copy_rows
from paraph.store.columns import to_columns, to_rows, with_columns
from paraph.store.keys import account_key, writer_key
from paraph.store.log import Segment
from paraph.store.store import Store
from paraph.store.tables import (
    BASES,
    FEATURES,
    MANDATES,
    MARKS,
    MODELS,
    REFERENCES,
    SIGNATURES,
    TABLES,
    VERDICTS,
    Entry,
    Features,
    Mandate,
)
from paraph.store.versions import versions


@dataclass(frozen=True)
class Erasure:
    """What is to go: all of `writer`, and the items dated `before` a day."""

    writer: str | None
    before: datetime.date | None
    #: The claims that only this writer can have signed under, and the accounts that they share with others.
    own: frozenset[int] = frozenset()
    shared: frozenset[int] = frozenset()

    @classmethod
    def of(cls, store: Store, writer: str | None, before: datetime.date | None) -> "Erasure":
        if writer is None:
            return cls(None, before)
        accounts = {account_key(row.account) for row in store.current(MANDATES, {writer_key(writer)})}
        others = {row.key for row in store.current(MANDATES, accounts) if row.writer != writer}
        return cls(writer, before, frozenset({writer_key(writer), *accounts} - others), frozenset(others))

    def entries(self) -> pc.Expression:
        signed = (pc.field("signatory") == self.writer) if self.writer else pc.scalar(False)
        return _certainly(self._old() | _among("claim", self.own) | signed)

    def rows(self, table: str, signed: list[str]) -> pc.Expression:
        """`signed` are the items on shared accounts that the writer signed."""
        if table == VERDICTS.name:
            return self.entries()
        if table in (SIGNATURES.name, FEATURES.name):
            theirs = _among("key", self.shared) & pc.field("item").isin(pa.array(signed, pa.string()))
            return _certainly(self._old() | _among("key", self.own) | theirs)
        return pc.field("writer") == self.writer

    def _old(self) -> pc.Expression:
        return pc.field("day") < self.before if self.before else pc.scalar(False)


@dataclass
class Survey:
    items: int = 0
    #: The runs whose reports show any of it.
    runs: set[str] = field(default_factory=set)
    #: Scratch rows of the items that the writer signed on shared accounts.
    signed: list[Segment] = field(default_factory=list)


def survey(session: Session, erasure: Erasure) -> Survey:
    store, whole = session.store, Survey()
    parts = align(session, VERDICTS.full, store.segments(VERDICTS), store.segments(MARKS))
    for part in session.map("survey-removal", _survey, parts, erasure):
        whole.items += part.items
        whole.runs |= part.runs
        whole.signed += part.signed
    return whole


def tainted_bases(store: Store, writer: str | None) -> set[str]:
    """The bases whose sample holds this writer. Every model on one may hold a trace of them."""
    parts = [(segment.tag, store.batch(BASES, segment)[0]) for segment in store.segments(BASES)]
    return {tag for tag, part in parts if writer in part.seats}


def erase(session: Session, erasure: Erasure, signed: list[Segment]) -> Counter[str]:
    """Returns the rows erased, by table. One commit erases them all."""
    store, keys = session.store, set(erasure.own | erasure.shared)
    work = store.segments(VERDICTS)
    for table in (SIGNATURES, FEATURES):
        work += store.segments(table) if erasure.before else store.segments(table, keys)
    for personal in (REFERENCES, MODELS, MANDATES):
        work += store.segments(personal, keys)
    erasures = list(zip(work, session.map("erase-rows", _erase, work, erasure, signed), strict=True))
    counts: Counter[str] = Counter()
    for segment, (rows, _) in erasures:
        counts[segment.table] += rows
    remade = [new for _, (_, written) in erasures for new in written]
    session.run.commit(
        remade,
        [segment.name for segment, (rows, _) in erasures if rows],
        {"unpublished": True} if erasure.writer else None,
    )
    return counts


def drop_bases(session: Session, tags: set[str]) -> None:
    """Drop these bases with their versions and models, and the features that no other version reads."""
    snapshot = session.store.snapshot
    lost = [version for version in versions(snapshot) if version.basis in tags]
    recipes = {version.recipe for version in versions(snapshot) if version not in lost}
    doomed = [
        segment.name
        for segment in snapshot.segments.values()
        if segment.tag in tags or (segment.table == FEATURES.name and segment.tag not in recipes)
    ]
    if tags:
        session.run.commit(drop=doomed, facts={f"version/{version.number}": None for version in lost})


def _survey(store: Store, part: Part, erasure: Erasure) -> Survey:
    doomed = store.read(VERDICTS, part.span, among=part.inputs[0]).filter(erasure.entries())
    keys = {*doomed["key"].to_pylist(), *([writer_key(erasure.writer)] if erasure.writer else [])}
    marks = store.read(MARKS, part.span, among=part.inputs[1]).filter(_among("key", frozenset(keys)))
    shared = doomed.filter(_among("claim", erasure.shared))
    signed = store.write(FEATURES, with_columns(Features, shared, content=""), scratch=True)
    return Survey(len(doomed["item"].unique()), set(marks["run"].to_pylist()), signed)


def _erase(
    store: Store, segment: Segment, erasure: Erasure, signed: list[Segment]
) -> tuple[int, list[Segment]]:
    rows = store.read(TABLES[segment.table], among=[segment])
    is_doomed = erasure.rows(segment.table, store.read(FEATURES, among=signed)["item"].to_pylist())
    doomed, kept = rows.filter(is_doomed), rows.filter(~is_doomed)
    if not len(doomed):
        return 0, []
    if segment.table == VERDICTS.name:
        kept = pa.concat_tables([kept, to_columns(Entry, list(map(erased, to_rows(Entry, doomed))))])
    if segment.table == MANDATES.name:  # an account's need for two signatures outlives whoever stated it
        rules = doomed.filter(_among("key", erasure.shared) & pc.field("two_signatures_above").is_valid())
        terms = ["key", "revision", "account", "routing", "two_signatures_above"]
        kept = pa.concat_tables([kept, with_columns(Mandate, rules.select(terms), writer="", withdrawn=True)])
    return len(doomed), copy_rows(store, segment, kept)


def _among(column: str, keys: frozenset[int]) -> pc.Expression:
    return pc.field(column).isin(pa.array(sorted(keys), pa.int64()))


def _certainly(condition: pc.Expression) -> pc.Expression:
    """False where a missing value leaves it open: a filter and its negation would both drop that row."""
    return pc.coalesce(condition, pc.scalar(False))
