"""What an archive says of a cheque, in a form that compares however it was spelt."""

import datetime
from decimal import Decimal
from typing import NamedTuple

from paraph.archive.accounts import AccountRule, routing_key
from paraph.archive.items import Item


class Fields(NamedTuple):
    """What the archive leaves unsaid is None."""

    account: str | None = None
    routing: str | None = None
    serial: str | None = None
    sequence: str | None = None
    amount: Decimal | None = None
    date: datetime.date | None = None

    @classmethod
    def of(cls, item: Item, rule: AccountRule) -> "Fields":
        account, routing = rule.key(item.account or ""), routing_key(item.routing or "")
        return cls(account, routing, _number(item.serial), _number(item.sequence), item.amount, item.date)

    def contradict(self, other: "Fields", *names: str) -> bool:
        """Whether both state one of these fields, or of all, and differ in it."""
        pairs = ((getattr(self, name), getattr(other, name)) for name in names or self._fields)
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)

    def are_of_same_cheque(self, other: "Fields") -> bool:
        """Among one writer's or one account's cheques, a serial and an amount tell one from all others."""
        number = self.serial, self.amount
        is_same_number = None not in number and number == (other.serial, other.amount)
        return is_same_number and not self.contradict(other, "account", "routing")


def _number(text: str | None) -> str | None:
    """Cash letters fill a field that has no value with zeros."""
    return "".join((text or "").split()).lstrip("0") or None
