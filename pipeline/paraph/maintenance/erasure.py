"""Which stored rows a removal takes."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.accounts import AccountRule, routing_key, same_bank, with_routing
from paraph.errors import ParaphError
from paraph.store.keys import account_key, writer_key
from paraph.store.rows import latest
from paraph.store.store import Store
from paraph.store.tables import MANDATES, SPECIMEN, VERDICTS, Mandate
from paraph.store.versions import Settings
from paraph.workspace.results import by_signature
from paraph.workspace.selection import spellings_of

Column = TypeVar("Column", pa.ChunkedArray, pc.Expression)


class Account(NamedTuple):
    """As keys. Without a routing number it is that account at any bank."""

    number: str
    routing: str
    rule: AccountRule

    @classmethod
    def named(cls, store: Store, name: str) -> "Account":
        """From `ACCOUNT` or `ROUTING:ACCOUNT`, however either is spelt."""
        rule, (routing, _, text) = Settings.of(store.snapshot).accounts, name.rpartition(":")
        return cls(rule.key(text) or "", routing_key(routing) or "", rule)

    def holds(self, mandate: Mandate) -> bool:
        return mandate.account == self.number and same_bank(mandate.routing, self.routing)

    def rows_in(self, stored: pa.Table) -> pc.Expression:
        """Which of these `stored` rows state it."""
        ours = spellings_of({self.number}, stored["account"], self.rule)
        routings = stored["routing"].drop_null().unique().to_pylist()
        foreign = [
            text for text in routings if "*" not in text and not same_bank(routing_key(text), self.routing)
        ]
        return _certainly(_one_of("account", ours) & ~_one_of("routing", foreign))


@dataclass(frozen=True)
class Erasure:
    """What is to go: all of some `writers`, all of an `account`, and the items dated `before` a day."""

    writers: frozenset[str] = frozenset()
    account: Account | None = None
    before: datetime.date | None = None
    #: The claims that no other writer can have signed under, and those that they share with others.
    own: frozenset[int] = frozenset()
    shared: frozenset[int] = frozenset()
    #: The routing numbers of the writers' accounts. Other banks' accounts of the same number share the key.
    banks: Mapping[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of_writer(cls, store: Store, name: str) -> "Erasure":
        """A hand that was found on an account is called after it, and that may be spelt as users do."""
        first, slash, number = name.rpartition("/") if re.search(r"/\d\d?$", name) else (name, "", "")
        account = Account.named(store, first)
        as_keys = with_routing(account.number, account.routing) + slash + number
        is_meant = any(
            row.is_found or account.holds(row) for row in _mandates(store, [as_keys]) if not row.implied
        )
        return cls._of(store, {as_keys if is_meant and not _mandates(store, [name]) else name})

    @classmethod
    def of_account(cls, store: Store, name: str) -> "Erasure":
        """With its signatories, unless they sign on another account too."""
        account = Account.named(store, name)
        if not account.number:
            raise ParaphError(f"No account number can be read in {name!r}.")
        key = account_key(account.number)
        rows = [row for row in store.current(MANDATES, {key}) if account.holds(row)]
        if len({row.routing for row in rows} - {""}) > 1 and not account.routing:
            raise ParaphError(f"Several banks have an account {name}. Write ROUTING:ACCOUNT.")
        account = account._replace(routing=account.routing or max((row.routing for row in rows), default=""))
        signatories = {row.writer for row in [row for row in rows if not row.implied] or rows} - {""}
        staying = {
            row.writer
            for row in _mandates(store, signatories)
            if not (row.withdrawn or row.implied or account.holds(row))
        }
        erasure = cls._of(store, signatories - staying)
        shared = (erasure.shared | {key, *map(writer_key, staying)}) - erasure.own
        return replace(erasure, account=account, shared=shared)

    @classmethod
    def _of(cls, store: Store, writers: set[str]) -> "Erasure":
        banks: dict[int, set[str]] = defaultdict(set)
        for row in sorted(_mandates(store, writers), key=lambda row: not row.routing):
            routings = banks[account_key(row.account)]
            if row.routing or not (row.withdrawn and routings):  # a stated routing number replaces a blank
                routings.add(row.routing)
        others = frozenset(
            row.key for row in store.current(MANDATES, set(banks)) if row.writer not in writers
        )
        own = frozenset({*map(writer_key, writers), *banks}) - others
        return cls(frozenset(writers), own=own, shared=others, banks=dict(banks))

    @property
    def keys(self) -> set[int]:
        """Under which reports are known to show the writers or the account."""
        return {*map(writer_key, self.writers), *([account_key(self.account.number)] if self.account else [])}

    def personal(self, stored: pa.Table) -> pc.Expression:
        """Which of these `stored` references, models or mandates go."""
        goes = _one_of("writer", self.writers)
        if not self.account or "account" not in stored.column_names:
            return goes
        # A specimen is its writer's, whichever account it was given for.
        is_specimen = pc.field("origin") == SPECIMEN if "origin" in stored.column_names else pc.scalar(False)
        return goes | (self.account.rows_in(stored) & ~is_specimen)

    def verdicts(self, stored: pa.Table) -> pc.Expression:
        """Which of these `stored` verdicts go."""
        on_account = self.account.rows_in(stored) if self.account else pc.scalar(False)
        return _certainly(self._old() | self._signed(stored) | on_account) | (
            among("claim", self.own) & ~self._at_other_banks(stored)
        )

    def history(self, stored: pa.Table) -> pa.Table:
        """The earlier verdicts that go only because their item's date or claim has since been corrected."""
        goes = self.verdicts(stored)
        told_by = ["key", "item"] if self.before else ["key", "item", "image_sha256"]
        return stored.filter(
            ~goes & ~pc.field("erased") & like(latest(VERDICTS, stored).filter(goes), *told_by)
        )

    def exceptions(self, stored: pa.Table) -> pc.Expression:
        """The verdicts that go although their claim is shared, or stay although it is the writer's own."""
        goes = self.verdicts(stored)
        return (among("claim", self.shared) & goes) | (among("claim", self.own) & ~goes)

    def inks(self, exceptions: pa.Table, told_by: str) -> pc.Expression:
        """Which signatures or features go, given the signatures of the `exceptions`.

        An item may have been scanned with several images. The column `told_by` tells them apart.
        """
        is_exception = like(exceptions, "key", "item", told_by)
        theirs = (among("key", self.shared) & is_exception) | (among("key", self.own) & ~is_exception)
        return _certainly(self._old() | theirs)

    def _signed(self, stored: pa.Table) -> pc.Expression:
        """The verdicts that take any of their item's signatures for one of the writers'."""
        if not self.writers:
            return pc.scalar(False)
        theirs = by_signature(stored, ["position", "segment"]).filter(_one_of("signatory", self.writers))
        return _one_of("signatory", self.writers) | like(theirs, "position", "segment")

    def _at_other_banks(self, stored: pa.Table) -> pc.Expression:
        # With an unreadable digit, the cheque may well be the writer's.
        legible = [text for text in stored["routing"].drop_null().unique().to_pylist() if "*" not in text]
        elsewhere = pc.scalar(False)
        for account, routings in self.banks.items():
            foreign = [s for s in legible if not any(same_bank(routing_key(s), one) for one in routings)]
            elsewhere |= (pc.field("claim") == account) & _one_of("routing", foreign)
        return elsewhere

    def _old(self) -> pc.Expression:
        return pc.field("day") < self.before if self.before else pc.scalar(False)


def _mandates(store: Store, writers: Iterable[str]) -> list[Mandate]:
    return store.current(MANDATES, set(map(writer_key, writers)))


def _one_of(column: str, texts: Iterable[str]) -> pc.Expression:
    return pc.field(column).isin(pa.array(sorted(texts), pa.string()))


def among(column: str, keys: frozenset[int]) -> pc.Expression:
    return pc.field(column).isin(pa.array(sorted(keys), pa.int64()))


def like(rows: pa.Table, *columns: str) -> pc.Expression:
    """Whether a row agrees with one of `rows` in these columns: a number, and then texts."""
    wanted = _joined(*(rows[name] for name in columns)).combine_chunks().drop_null()
    return _certainly(_joined(*map(pc.field, columns)).isin(wanted))


def _joined(key: Column, *texts: Column) -> Column:
    return pc.binary_join_element_wise(key.cast(pa.string()), *texts, "\x1f")


def _certainly(condition: pc.Expression) -> pc.Expression:
    """False where a missing value leaves it open: a filter and its negation would both drop that row."""
    return pc.coalesce(condition, pc.scalar(False))
