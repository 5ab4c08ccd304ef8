"""Who may have signed an item, and on what terms."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from paraph.archive.accounts import AccountRule, routing_key, same_bank, with_routing
from paraph.archive.items import Item
from paraph.checks.case import Claim, Signatory, Terms
from paraph.store.keys import account_key, writer_key
from paraph.store.store import Store
from paraph.store.tables import MANDATES, Mandate
from paraph.workspace.stamps import stamp_fact


def claim_key(item: Item, rule: AccountRule) -> int:
    """The key under which an item's signature lies: that of the writer it claims, or else of the account."""
    return writer_key(item.writer) if item.writer else key_of_account(item, rule)


def key_of_account(item: Item, rule: AccountRule) -> int:
    return account_key(rule.key(item.account or "") or "")


def claimed_as(item: Item, rule: AccountRule) -> str:
    """The claim as paraph compares it, for messages."""
    if item.writer:
        return f"writer {item.writer}"
    return account_name(rule.key(item.account or "") or "(none)", routing_key(item.routing or "") or "")


def account_name(account: str, routing: str) -> str:
    return f"account {account}" + (f" at routing {routing}" if routing else "")


def first_name_on(item: Item, rule: AccountRule) -> str:
    """The name of the first hand that is found on an item's account."""
    return with_routing(rule.key(item.account or "") or "", routing_key(item.routing or ""))


class Mandates:
    """The mandates that bear on some items."""

    def __init__(self, store: Store, rule: AccountRule, items: Iterable[Item]) -> None:
        self._rule, self._facts = rule, store.snapshot.facts
        self._claims: dict[tuple[str | None, ...], Claim] = {}
        self._by_key: dict[int, list[Mandate]] = defaultdict(list)
        self._withdrawn: dict[int, list[Mandate]] = defaultdict(list)
        wanted = {key for item in items for key in (claim_key(item, rule), key_of_account(item, rule))}
        known: set[int] = set()
        # A claim leads to writers, and they to the other accounts on which their signature can be found.
        for _ in range(2):
            found = store.current(MANDATES, wanted - known)
            for row in found:
                (self._withdrawn if row.withdrawn else self._by_key)[row.key].append(row)
            known |= wanted
            wanted = {key for row in found for key in (writer_key(row.writer), account_key(row.account))}

    def claims_of(self, writer: str) -> set[int]:
        """Every key under which this writer's signatures may lie, on the accounts that they have left too."""
        return {writer_key(writer), *(account_key(row.account) for row in self._ever(writer_key(writer)))}

    def claims_around(self, item: Item) -> set[int]:
        """Every key under which the same cheque may lie, since an item may name its writer or its account."""
        own = {claim_key(item, self._rule), *([key_of_account(item, self._rule)] if item.account else [])}
        return own.union(*(self.claims_of(row.writer) for key in own for row in self._ever(key)))

    def ever_on_account(self, item: Item) -> set[str]:
        """The present and former signatories of the item's account."""
        return {row.writer for row in self.ever_stated(item) if row.writer}

    def was_ever_enrolled(self, item: Item) -> bool:
        """Whether the item's account, or the writer that it names, has or had a mandate."""
        return bool(self.ever_stated(item) or (item.writer and self._ever(writer_key(item.writer))))

    def ever_stated(self, item: Item) -> list[Mandate]:
        """The present and former mandates on the item's account."""
        rows = self._ever(key_of_account(item, self._rule)) if item.account else []
        return [row for row in rows if self._is_for(row, item)]

    def claim(self, item: Item) -> Claim:
        if (named := (item.writer, item.account, item.routing)) not in self._claims:
            self._claims[named] = self._claim(item)
        return self._claims[named]

    def _claim(self, item: Item) -> Claim:
        rows = self._by_key[claim_key(item, self._rule)]
        stated = [row for row in rows if not row.implied]
        if item.writer:
            if not rows:
                return Claim(refusal=f"Writer {item.writer} is not enrolled.")
            holders = [row for row in self._ever(key_of_account(item, self._rule)) if self._is_for(row, item)]
            # Where neither side ever had an enrolled account, the item's is only a note.
            if item.account and any(not row.implied for row in (*holders, *self._ever(rows[0].key))):
                on_account = [row for row in stated if self._is_for(row, item)]
                rows = on_account + [row for row in rows if on_account and row.implied]
            return Claim({item.writer: self._signatory(rows)})
        if not item.account:
            return Claim(refusal="The item names no writer and no account.")
        if not self._rule.key(item.account):
            return Claim(refusal=f"No account number can be read in {item.account}.")
        rows = [row for row in stated or rows if self._is_for(row, item)]
        named = claimed_as(item, self._rule)
        if len({row.routing for row in rows} - {""}) > 1:
            return Claim(refusal=f"Several banks have an enrolled {named}. Give the routing number.")
        if not stated and len(rows) > 1:
            writers = " and ".join(row.writer for row in rows)
            return Claim(refusal=f"Writers {writers} both read as {named}. Enrol them with their accounts.")
        by_writer = defaultdict(list)
        for row in rows:
            by_writer[row.writer].append(row)
        signatories = {writer: self._signatory(own) for writer, own in by_writer.items()}
        return Claim(signatories, "" if rows else f"No writer is enrolled for {named}.")

    def _ever(self, key: int) -> list[Mandate]:
        return self._by_key[key] + self._withdrawn[key]

    def _signatory(self, mandates: list[Mandate]) -> Signatory:
        terms = (
            Terms(one.valid_from, one.valid_until, one.limit, self._second_above(one), self._closed(one))
            for one in mandates
        )
        return Signatory(tuple(terms), any(stamp_fact(one) in self._facts for one in mandates))

    def _second_above(self, mandate: Mandate) -> Decimal | None:
        """The need for two signatures is the account's, even if the signatory who stated it has left."""
        if mandate.implied:
            return mandate.two_signatures_above
        for rows in (self._by_key, self._withdrawn):
            amounts = [
                row.two_signatures_above
                for row in rows[account_key(mandate.account)]
                if row.two_signatures_above is not None and same_bank(row.routing, mandate.routing)
            ]
            if amounts:
                return min(amounts)
        return None

    def _closed(self, mandate: Mandate) -> datetime.date | None:
        """An account stays closed for a signatory who is enrolled on it later."""
        rows = [mandate] if mandate.implied else self._ever(account_key(mandate.account))
        return min(
            (row.closed for row in rows if row.closed and same_bank(row.routing, mandate.routing)),
            default=None,
        )

    def _is_for(self, mandate: Mandate, item: Item) -> bool:
        is_their_bank = same_bank(mandate.routing, routing_key(item.routing or ""))
        return is_their_bank and mandate.account == self._rule.key(item.account or "")
