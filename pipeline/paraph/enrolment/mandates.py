"""The mandates that references state."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from paraph.archive.accounts import AccountRule, routing_key, same_bank
from paraph.archive.items import Item
from paraph.enrolment.admission import origin_of
from paraph.errors import ParaphError
from paraph.store.keys import account_key, writer_key
from paraph.store.tables import PAID_CHEQUE, Mandate
from paraph.workspace.mandates import account_name

#: Each term, with what picks the strictest of its values.
TERMS = {"valid_from": max, "valid_until": min, "limit": min, "two_signatures_above": min}

#: Its key, its routing number, and whether the writer's identifier stands for it.
_Account = tuple[str, str, bool]


def changed_mandates(
    writer: str,
    accepted: Sequence[Item],
    refused: Sequence[Item],
    stored: Sequence[Mandate],
    rule: AccountRule,
    replacing: bool,
    is_found: bool = False,
) -> list[Mandate]:
    """The rows that update a writer's stored mandates. A blank cell changes nothing unless `replacing`.

    The writer `is_found` if no row names them.
    """
    before = {_name(row): row for row in stored if not row.withdrawn}
    lost = {_name(row): replace(row, withdrawn=False, lost=False) for row in stored if row.lost}
    left = {row.account for row in stored if not row.implied} - {name[0] for name in before | lost}
    # A paid cheque shows that its writer could sign then, and not that they can again.
    claims = [
        item
        for item in accepted
        if terms_of(item) or origin_of(item) != PAID_CHEQUE or _account_of(item, writer, rule)[0] not in left
    ]
    stated = {_as_stored(name, before): terms for name, terms in stated_terms(writer, claims, rule).items()}
    after = {} if replacing else dict(before)
    for name, terms in stated.items():
        account, routing, implied = name
        # The same account without a routing number is one mandate, not a second with no limits.
        vaguer = (
            after.pop((account, "", implied), None)
            if routing and (account, "", implied) not in stated
            else None
        )
        sharper = [other for other in after if not routing and other[::2] == (account, implied)]
        known = vaguer or (None if replacing else lost.get(name))
        for target in sharper or [name]:
            base = after.get(target) or replace(known or _new(writer, name, refused, rule), routing=routing)
            was_found = before.get(target, base).is_found
            closed = next((row.closed for row in stored if _name(row) == target), base.closed)
            after[target] = replace(base, is_found=is_found and was_found, closed=closed, **terms)
    if any(not implied for *_, implied in after):  # a writer with an account no longer stands for one
        after = {name: row for name, row in after.items() if not row.implied or terms_of(row)}
    changed = [
        row
        for name, row in after.items()
        if name not in before
        or (terms_of(row), row.is_found) != (terms_of(before[name]), before[name].is_found)
    ]
    changed += [replace(row, withdrawn=True) for name, row in before.items() if name not in after]
    return [copy for row in changed for copy in under_both_keys(row)]


def under_both_keys(mandate: Mandate) -> list[Mandate]:
    return [replace(mandate, key=key) for key in (writer_key(mandate.writer), account_key(mandate.account))]


def stated_terms(writer: str, items: Sequence[Item], rule: AccountRule) -> dict[_Account, dict[str, Any]]:
    """By account. Rows that contradict each other are an error."""
    stated: dict[_Account, dict[str, Any]] = defaultdict(dict)
    for item in items:
        account, routing, implied = name = _account_of(item, writer, rule)
        terms = stated[name]
        for term, value in terms_of(item).items():
            if terms.setdefault(term, value) != value:
                named = account_name(writer if implied else account, routing)
                raise ParaphError(
                    f"Writer {writer} has `{term}` {terms[term]} and {value} on {named}. Keep one."
                )
    return stated


def terms_of(source: Item | Mandate) -> dict[str, Any]:
    return {term: value for term in TERMS if (value := getattr(source, term)) is not None}


def strictest_terms(items: Iterable[Item]) -> dict[str, Any]:
    terms: dict[str, Any] = {}
    for item in items:
        terms |= {term: TERMS[term](value, terms.get(term, value)) for term, value in terms_of(item).items()}
    return terms


def _as_stored(name: _Account, stored: Collection[_Account]) -> _Account:
    """The same bank may be stored under another key."""
    alike = (one for one in stored if one[::2] == name[::2] and one[1] and same_bank(one[1], name[1]))
    return next(alike, name) if name[1] else name


def _new(writer: str, name: _Account, refused: Sequence[Item], rule: AccountRule) -> Mandate:
    """One row is enough to state the terms. If that one was refused, the others must not grant more."""
    account, routing, implied = name
    named = ((item, _account_of(item, writer, rule)) for item in refused)
    terms = strictest_terms(
        item for item, theirs in named if theirs[::2] == (account, implied) and same_bank(theirs[1], routing)
    )
    return Mandate(account=account, routing=routing, writer=writer, implied=implied, is_found=True, **terms)


def _account_of(item: Item, writer: str, rule: AccountRule) -> _Account:
    account = rule.key(item.account or "")
    return account or rule.key(writer) or "", routing_key(item.routing or "") or "", not account


def _name(mandate: Mandate) -> _Account:
    return mandate.account, mandate.routing, mandate.implied
