"""Bands of amounts, by which budgets and deadlines differ."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from paraph.errors import ParaphError


def band_start(amount: Any) -> Decimal:
    with suppress(InvalidOperation):
        if Decimal(0) <= (start := Decimal(str(amount))) < Decimal("Infinity"):
            return start
    raise ParaphError(f"A band starts at an amount, such as 5000, not at {amount!r}.")
