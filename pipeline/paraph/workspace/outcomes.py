"""Verdicts and decisions, joined into what is to happen to each item."""

from collections.abc import Mapping
from decimal import Decimal

import pyarrow as pa

from paraph.checks.deadline import Deadline
from paraph.store.keys import item_key
from paraph.store.store import Store
from paraph.store.tables import Decision
from paraph.verdicts import ACTIONS, HOLD, NOTE, PAY, Verdict
from paraph.workspace.decisions import decisions_on, forged_images, latest_of
from paraph.workspace.results import as_outcomes, with_decisions


def outcomes_of(
    store: Store, verdicts: pa.Table, said: Mapping[str, list[Decision]], deadline: Deadline
) -> pa.Table:
    """The columns of an `OutcomeRow` for each current verdict, given the decisions that apply to them."""
    shown = {item: one for item, own in said.items() if (one := latest_of(own) or _last_note(own))}
    rows = with_decisions(verdicts, shown)
    cells = (rows[name].to_pylist() for name in ("decision", "verdict", "amount"))
    actions = [
        _action(decision, verdict, amount, is_doubted, deadline)
        for decision, verdict, amount, is_doubted in zip(*cells, _doubted(store, rows), strict=True)
    ]
    return as_outcomes(rows, action=[one for one, _ in actions], action_by=[by for _, by in actions])


def _last_note(said: list[Decision]) -> Decision | None:
    return next((one for one in reversed(said) if one.decision == NOTE), None)


def _action(
    decision: str | None, verdict: str, amount: Decimal | None, is_doubted: bool, deadline: Deadline
) -> tuple[str, str]:
    """The action, and what it follows from."""
    if decision:
        return ACTIONS[decision], "decision"
    action = PAY if verdict == Verdict.MATCH else deadline.action(amount)
    if action == PAY and is_doubted:
        return HOLD, "other item"
    return action, "verdict" if verdict == Verdict.MATCH or action == HOLD else "deadline"


def _doubted(store: Store, verdicts: pa.Table) -> list[bool]:
    """Whether each is the image of an item that was marked forged, or repeats one that is not to be paid."""
    images, firsts = verdicts["image"].fill_null("").to_pylist(), verdicts["resend_of"].to_pylist()
    forged = forged_images(store, images)
    said = decisions_on(store, {item_key(first) for first in firsts if first})
    refused = {item for item, own in said.items() if (one := latest_of(own)) and ACTIONS[one.decision] != PAY}
    return [image in forged or first in refused for image, first in zip(images, firsts, strict=True)]
