"""Choosing stored items by what is known of them."""

import datetime
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule
from paraph.errors import ParaphError
from paraph.store.keys import spans
from paraph.store.rows import latest
from paraph.store.segments import Segment, rows_in
from paraph.store.store import Store
from paraph.store.tables import REPORTED, VERDICTS
from paraph.store.versions import Settings
from paraph.verdicts import Verdict

_ROWS_AT_ONCE = 1_000_000


def spellings_of(keys: Container[str | None], accounts: pa.ChunkedArray, rule: AccountRule) -> list[str]:
    """The texts in a column of `accounts` that have one of these keys."""
    return [text for text in accounts.drop_null().unique().to_pylist() if rule.key(text) in keys]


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
    #: Whose reports held the item.
    runs: Collection[str] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.verdicts) - set(Verdict):
            raise ParaphError(f"There is no verdict {unknown.pop()!r}. Choose from {', '.join(Verdict)}.")

    def given(self) -> dict[str, Any]:
        conditions = {name: value for name, value in vars(self).items() if value}
        return {name: v if isinstance(v, datetime.date) else sorted(v) for name, v in conditions.items()}

    def _apply(self, rows: pa.Table, rule: AccountRule) -> pa.Table:
        wanted = ~pc.field("erased")
        if self.items:
            wanted &= pc.field("item").isin(list(self.items))
        if self.writers:
            wanted &= pc.coalesce(pc.field("signatory"), pc.field("writer")).isin(list(self.writers))
        if self.accounts:
            keys = set(map(rule.key, self.accounts)) - {None}
            spellings = spellings_of(keys, pc.coalesce(rows["account"], rows["writer"]), rule)
            wanted &= pc.coalesce(pc.field("account"), pc.field("writer")).isin(
                pa.array(spellings, pa.string())
            )
        if self.serials:
            wanted &= pc.utf8_ltrim(pc.field("serial"), "0").isin(
                [serial.lstrip("0") for serial in self.serials]
            )
        if self.verdicts:
            wanted &= pc.field("verdict").isin(list(map(str, self.verdicts)))
        return rows.filter(wanted & self.dated())

    def dated(self) -> pc.Expression:
        """The condition on a row's `day`."""
        since = pc.field("day") >= self.since if self.since else pc.scalar(True)
        return since & (pc.field("day") <= self.until) if self.until else since

    def in_parts(self, store: Store) -> Iterator[pa.Table]:
        """The chosen ones of all current verdicts, for a reader without a cluster."""
        for span in spans(rows_in(store.segments(VERDICTS)), _ROWS_AT_ONCE):
            yield self.current(store, span)

    def current(self, store: Store, span: range, among: Sequence[Segment] | None = None) -> pa.Table:
        """The chosen ones of the current verdicts with these keys."""
        verdicts = latest(VERDICTS, store.read(VERDICTS, span, among=among))
        if self.runs:
            held = store.read(REPORTED, span, columns=["run"]).filter(pc.field("run").isin(list(self.runs)))
            verdicts = verdicts.filter(pc.is_in(verdicts["key"], held["key"].combine_chunks()))
        return self._apply(verdicts, Settings.of(store.snapshot).accounts)
