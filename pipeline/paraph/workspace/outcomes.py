"""Verdicts and decisions, joined into what is to happen to each item."""

from collections.abc import Mapping
from decimal import Decimal

import pyarrow as pa

from paraph.checks.deadline import Deadline
from paraph.store.store import Store
from paraph.store.tables import Decision
from paraph.verdicts import ACTIONS, HOLD, NOTE, PAY, Verdict
from paraph.workspace.decisions import forged_images, latest_of
from paraph.workspace.results import as_outcomes, with_decisions


def outcomes_of(
    store: Store, verdicts: pa.Table, said: Mapping[str, list[Decision]], deadline: Deadline
) -> pa.Table:
    """The columns of an `OutcomeRow` for each current verdict, given the decisions that apply to them."""
    shown = {item: one for item, own in said.items() if (one := latest_of(own) or _last_note(own))}
    rows = with_decisions(verdicts, shown)
    cells = (rows[name].to_pylist() for name in ("decision", "verdict", "amount"))
    actions = [
        _action(decision, verdict, amount, hold, deadline)
        for decision, verdict, amount, hold in zip(*cells, _holds(store, rows), strict=True)
    ]
    return as_outcomes(rows, action=[one for one, _ in actions], action_by=[by for _, by in actions])


def _last_note(said: list[Decision]) -> Decision | None:
    return next((one for one in reversed(said) if one.decision == NOTE), None)


def _action(
    decision: str | None, verdict: str, amount: Decimal | None, hold: str | None, deadline: Deadline
) -> tuple[str, str]:
    """The action, and what it follows from."""
    if decision:
        return ACTIONS[decision], "decision"
    action = PAY if verdict == Verdict.MATCH else deadline.action(amount)
    if action == PAY and hold:
        return HOLD, hold
    return action, "verdict" if verdict == Verdict.MATCH or action == HOLD else "deadline"


def _holds(store: Store, verdicts: pa.Table) -> list[str | None]:
    """For each, what keeps it from being paid without a decision, if anything does."""
    images = verdicts["image"].fill_null("").to_pylist()
    forged, firsts = forged_images(store, images), verdicts["resend_of"].to_pylist()
    return [
        "returned" if is_returned else "other item" if first or image in forged else None
        for image, first, is_returned in zip(images, firsts, verdicts["returned"].to_pylist(), strict=True)
    ]
