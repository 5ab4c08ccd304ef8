"""Choosing stored items by what is known of them."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.errors import ParaphError
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.store.columns import with_columns
from paraph.store.segments import Segment
from paraph.store.store import Store, latest
from paraph.store.tables import VERDICTS, Entry
from paraph.store.versions import Settings
from paraph.verdicts import Verdict


@dataclass(frozen=True)
class Selection:
    """An item must meet every condition that is set, and within a condition any one value."""

    items: Collection[str] = ()
    writers: Collection[str] = ()
    accounts: Collection[str] = ()
    serials: Collection[str] = ()
    verdicts: Collection[str] = ()
    since: datetime.date | None = None
    until: datetime.date | None = None

    def __post_init__(self) -> None:
        if any(isinstance(values, str) for values in vars(self).values()):
            raise TypeError("items, writers, accounts, serials and verdicts are lists, such as ['007']")
        if unknown := set(self.verdicts) - set(Verdict):
            raise ParaphError(f"There is no verdict {unknown.pop()!r}. Choose from {', '.join(Verdict)}.")

    def given(self) -> dict[str, Any]:
        conditions = {name: value for name, value in vars(self).items() if value}
        return {name: v if isinstance(v, datetime.date) else sorted(v) for name, v in conditions.items()}

    def apply(self, entries: pa.Table, rule: AccountRule) -> pa.Table:
        wanted = ~pc.field("erased")
        if self.items:
            wanted &= pc.field("item").isin(list(self.items))
        if self.writers:
            wanted &= pc.coalesce(pc.field("signatory"), pc.field("writer")).isin(list(self.writers))
        if self.accounts:
            keys = set(map(rule.key, self.accounts)) - {None}
            account = pc.coalesce(entries["account"], entries["writer"]).drop_null().unique().to_pylist()
            spellings = pa.array([text for text in account if rule.key(text) in keys], pa.string())
            wanted &= pc.coalesce(pc.field("account"), pc.field("writer")).isin(spellings)
        if self.serials:
            wanted &= pc.utf8_ltrim(pc.field("serial"), "0").isin(
                [serial.lstrip("0") for serial in self.serials]
            )
        if self.verdicts:
            wanted &= pc.field("verdict").isin(list(map(str, self.verdicts)))
        if self.since:
            wanted &= pc.field("day") >= self.since
        if self.until:
            wanted &= pc.field("day") <= self.until
        return entries.filter(wanted)

    def among(self, store: Store, part: Part) -> pa.Table:
        """The chosen ones of the current entries in a part's first input."""
        entries = latest(VERDICTS, store.read(VERDICTS, part.span, among=part.inputs[0]))
        return self.apply(entries, Settings.of(store.snapshot).accounts)


def stored_parts(session: Session) -> list[Part]:
    return align(session, VERDICTS.full, session.store.segments(VERDICTS))


def select(session: Session, selection: Selection) -> list[Segment]:
    """Scratch copies of the chosen entries, keyed by claim."""
    return session.segments(
        "select-items", _select, stored_parts(session), selection, session.store.snapshot.number
    )


def _select(store: Store, part: Part, selection: Selection, revision: int) -> list[Segment]:
    chosen = selection.among(store, part)
    return store.write(
        VERDICTS, with_columns(Entry, chosen, key=chosen["claim"], revision=revision), scratch=True
    )
