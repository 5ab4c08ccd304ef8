"""Each account's hands as an enrolment left them, and what looks wrong with them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from paraph.enrolment.attribution import NO_RIGHT, OTHER_HAND, SEVERAL_HANDS
from paraph.enrolment.references import ACCEPTED
from paraph.store.scratch import OfferResult
from paraph.store.tables import PAID_CHEQUE, USED
from paraph.workspace.mandates import account_name

#: A hand on fewer paid cheques than this may be a forger's who was lucky twice.
_FEW = 3

_UNKNOWN_HAND = "A hand recurs that is no signatory's. If it may sign, enrol its images with a `writer`."
_MIXED = (
    "A writer's images show more than one recurring hand. If the account is joint, list them with its "
    "`account` and no `writer`."
)
_NO_HAND = "No signature could be used."
_RARE_HAND = f"A signatory rests on fewer than {_FEW} paid cheques."


def account_of(row: OfferResult) -> str:
    """The name under which a row is shown."""
    return account_name(row.fields.account, row.fields.routing or "") if row.fields.account else row.writer


@dataclass
class Tally:
    """Of one account's outcomes."""

    #: By writer, and the hand's number if it is not theirs: its signatures that were read, and those used.
    seen: Counter[tuple[str, int]] = field(default_factory=Counter)
    used: Counter[tuple[str, int]] = field(default_factory=Counter)
    outcomes: set[str] = field(default_factory=set)
    with_specimens: set[str] = field(default_factory=set)

    def add(self, row: OfferResult) -> None:
        if hand := hand_of(row):
            self.seen[hand] += 1
            self.used[hand] += row.outcome == USED
            self.outcomes.add(row.outcome)
        if row.outcome == USED and row.origin != PAID_CHEQUE:
            self.with_specimens.add(row.writer)

    def warnings(self) -> list[str]:
        is_rare = any(
            0 < n < _FEW and self.seen[hand] < _FEW and hand[0] not in self.with_specimens
            for hand, n in self.used.items()
        )
        found = {
            _UNKNOWN_HAND: NO_RIGHT in self.outcomes,
            _MIXED: bool(self.outcomes & {OTHER_HAND, SEVERAL_HANDS}),
            _NO_HAND: not self.outcomes.intersection(ACCEPTED),
            _RARE_HAND: is_rare,
        }
        return [warning for warning, holds in found.items() if holds]


def hand_of(row: OfferResult) -> tuple[str, int] | None:
    """The recurring hand that a signature is in, if any."""
    return (row.writer, row.hand) if row.hand or (row.content and row.outcome in ACCEPTED) else None


def summed_up(warnings: Iterable[str]) -> list[str]:
    """Each warning once, with the number of accounts that it is about."""
    return [f"On {count:,} of the accounts: {text}" for text, count in Counter(warnings).items()]
