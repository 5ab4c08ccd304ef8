"""Erasing a writer, or old items: segments are written again without their rows."""

import datetime
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import routing_key
from paraph.judging.mandates import same_bank
from paraph.stages.score import erased
from paraph.stages.session import Session
from paraph.stages.shuffle import Part, align, copy_rows
from paraph.store.columns import to_columns, to_rows, with_columns
from paraph.store.keys import account_key, writer_key
from paraph.store.segments import Segment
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
    #: The claims that no other writer can have signed under, and the accounts that they share with others.
    own: frozenset[int] = frozenset()
    shared: frozenset[int] = frozenset()
    #: The routing numbers of the writer's accounts. Other banks' accounts of the same number share the key.
    banks: Mapping[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, store: Store, writer: str | None, before: datetime.date | None) -> "Erasure":
        if writer is None:
            return cls(None, before)
        banks = defaultdict(set)
        for row in store.current(MANDATES, {writer_key(writer)}):
            banks[account_key(row.account)].add(row.routing)
        others = frozenset(row.key for row in store.current(MANDATES, set(banks)) if row.writer != writer)
        return cls(writer, before, frozenset({writer_key(writer), *banks}) - others, others, dict(banks))

    def entries(self, stored: pa.Table) -> pc.Expression:
        """Which of these `stored` entries go."""
        signed = (pc.field("signatory") == self.writer) if self.writer else pc.scalar(False)
        return _certainly(self._old() | signed) | (_among("claim", self.own) & ~self._at_other_banks(stored))

    def exceptions(self, stored: pa.Table) -> pc.Expression:
        """The entries that go although their claim is shared, or stay although it is the writer's own."""
        goes = self.entries(stored)
        return (_among("claim", self.shared) & goes) | (_among("claim", self.own) & ~goes)

    def writings(self, exceptions: pa.ChunkedArray) -> pc.Expression:
        """Which signatures and features go, given the items that are `exceptions`."""
        is_exception = pc.field("item").isin(exceptions.combine_chunks())
        theirs = (_among("key", self.shared) & is_exception) | (_among("key", self.own) & ~is_exception)
        return _certainly(self._old() | theirs)

    def _at_other_banks(self, stored: pa.Table) -> pc.Expression:
        spellings = stored["routing"].drop_null().unique().to_pylist()
        elsewhere = pc.scalar(False)
        for account, routings in self.banks.items():
            foreign = [s for s in spellings if not any(same_bank(routing_key(s), one) for one in routings)]
            elsewhere |= (pc.field("claim") == account) & pc.field("routing").isin(
                pa.array(foreign, pa.string())
            )
        return elsewhere

    def _old(self) -> pc.Expression:
        return pc.field("day") < self.before if self.before else pc.scalar(False)


@dataclass
class Survey:
    items: int = 0
    #: The runs whose reports show any of it.
    runs: set[str] = field(default_factory=set)
    #: Scratch rows of the items that are `Erasure.exceptions`.
    exceptions: list[Segment] = field(default_factory=list)


def survey(session: Session, erasure: Erasure) -> Survey:
    store, whole = session.store, Survey()
    parts = align(session, VERDICTS.full, store.segments(VERDICTS), store.segments(MARKS))
    for part in session.map("survey-removal", _survey, parts, erasure):
        whole.items += part.items
        whole.runs |= part.runs
        whole.exceptions += part.exceptions
    return whole


def tainted_bases(store: Store, writer: str | None) -> set[str]:
    """The bases whose sample holds this writer. Every model on one may hold a trace of them."""
    parts = [(segment.tag, store.batch(BASES, segment)[0]) for segment in store.segments(BASES)]
    return {tag for tag, part in parts if writer in part.seats}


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
    doomed = stored.filter(erasure.entries(stored))
    keys = {*doomed["key"].to_pylist(), *([writer_key(erasure.writer)] if erasure.writer else [])}
    marks = store.read(MARKS, part.span, among=part.inputs[1]).filter(_among("key", frozenset(keys)))
    exceptions = with_columns(Features, stored.filter(erasure.exceptions(stored)), content="")
    written = store.write(FEATURES, exceptions, scratch=True)
    return Survey(len(doomed["item"].unique()), set(marks["run"].to_pylist()), written)


def _erase(
    store: Store, segment: Segment, erasure: Erasure, exceptions: list[Segment]
) -> list[Segment] | None:
    """What takes the place of `segment`, or None if it stays."""
    rows = store.read(TABLES[segment.table], among=[segment])
    if segment.table == VERDICTS.name:
        is_doomed = erasure.entries(rows)
    elif segment.table in (SIGNATURES.name, FEATURES.name):
        is_doomed = erasure.writings(store.read(FEATURES, among=exceptions)["item"])
    else:
        is_doomed = pc.field("writer") == erasure.writer
    doomed, kept = rows.filter(is_doomed), rows.filter(~is_doomed)
    if not len(doomed):
        return None
    if segment.table == VERDICTS.name:
        kept = pa.concat_tables([kept, to_columns(Entry, list(map(erased, to_rows(Entry, doomed))))])
    if segment.table == MANDATES.name:  # an account's need for two signatures outlives whoever stated it
        rules = doomed.filter(_among("key", erasure.shared) & pc.field("two_signatures_above").is_valid())
        terms = ["key", "revision", "account", "routing", "two_signatures_above"]
        kept = pa.concat_tables([kept, with_columns(Mandate, rules.select(terms), writer="", withdrawn=True)])
    return copy_rows(store, segment, kept)


def _among(column: str, keys: frozenset[int]) -> pc.Expression:
    return pc.field(column).isin(pa.array(sorted(keys), pa.int64()))


def _certainly(condition: pc.Expression) -> pc.Expression:
    """False where a missing value leaves it open: a filter and its negation would both drop that row."""
    return pc.coalesce(condition, pc.scalar(False))
