"""The mandates that references state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from paraph.archive.accounts import AccountRule, routing_key
from paraph.archive.items import Item
from paraph.errors import ParaphError
from paraph.store.keys import account_key, writer_key
from paraph.store.tables import Mandate
from paraph.workspace.mandates import account_name

_TERMS = ("valid_from", "valid_until", "limit", "two_signatures_above")

_Account = tuple[str, str, bool]


def changed_mandates(
    writer: str, offers: Sequence[Item], stored: Sequence[Mandate], rule: AccountRule, replacing: bool
) -> list[Mandate]:
    """The rows that update a writer's stored mandates. A blank cell changes nothing unless `replacing`."""
    before = {(row.account, row.routing, row.implied): row for row in stored if not row.withdrawn}
    stated = _stated(writer, offers, rule)
    after = {} if replacing else dict(before)
    for name, terms in stated.items():
        account, routing, implied = name
        blank = Mandate(account=account, routing=routing, writer=writer, implied=implied)
        # The same account without a routing number is one mandate, not a second with no limits.
        vaguer = (
            after.pop((account, "", implied), None)
            if routing and (account, "", implied) not in stated
            else None
        )
        sharper = [other for other in after if not routing and other[::2] == (account, implied)]
        for target in sharper or [name]:
            after[target] = replace(after.get(target) or replace(vaguer or blank, routing=routing), **terms)
    if any(not implied for *_, implied in after):  # a writer with an account no longer stands for one
        after = {name: row for name, row in after.items() if not row.implied or _terms(row)}
    changed = [
        row for name, row in after.items() if name not in before or _terms(row) != _terms(before[name])
    ]
    changed += [replace(row, withdrawn=True) for name, row in before.items() if name not in after]
    return [
        replace(row, key=key) for row in changed for key in (writer_key(writer), account_key(row.account))
    ]


def _stated(writer: str, offers: Sequence[Item], rule: AccountRule) -> dict[_Account, dict[str, Any]]:
    stated: dict[_Account, dict[str, Any]] = defaultdict(dict)
    for offer in offers:
        account = rule.key(offer.account or "")
        routing = routing_key(offer.routing or "") or ""
        terms = stated[account or rule.key(writer) or "", routing, not account]
        for term, value in _terms(offer).items():
            if terms.setdefault(term, value) != value:
                named = account_name(account or writer, routing)
                raise ParaphError(
                    f"Writer {writer} has `{term}` {terms[term]} and {value} on {named}. Keep one."
                )
    return stated


def _terms(source: Item | Mandate) -> dict[str, Any]:
    return {term: value for term in _TERMS if (value := getattr(source, term)) is not None}
