"""What happens to referred items that nobody has decided on, by amount."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from paraph.checks.amounts import band_start
from paraph.errors import ParaphError
from paraph.verdicts import HOLD, PAY, RETURN

#: An action, or actions by the amount from which each holds: `{0: "pay", 500: "return"}`.
Unreviewed = str | Mapping[Any, str]
_SAFEST_FIRST = (HOLD, RETURN, PAY)


@dataclass(frozen=True)
class Deadline:
    #: By the amount from which each holds, in order and from 0.
    actions: dict[Decimal, str] = field(default_factory=lambda: {Decimal(0): HOLD})

    @classmethod
    def of(cls, unreviewed: Unreviewed) -> "Deadline":
        """Below the first band that is given, items are held."""
        actions = cls().actions
        for amount, action in unreviewed.items() if isinstance(unreviewed, Mapping) else [(0, unreviewed)]:
            if action not in _SAFEST_FIRST:
                raise ParaphError(f"The action for unreviewed items is pay, return or hold, not {action!r}.")
            actions[band_start(amount)] = action
        return cls(dict(sorted(actions.items())))

    def action(self, amount: Decimal | None) -> str:
        """An item of unknown amount gets the safest of the actions."""
        if amount is None:
            return min(self.actions.values(), key=_SAFEST_FIRST.index)
        return next(action for start, action in reversed(self.actions.items()) if amount >= start)
