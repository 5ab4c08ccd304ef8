"""May the signatory sign this item alone?"""

from paraph.archive.items import Item
from paraph.checks.case import Case, Referral, Terms
from paraph.verdicts import Verdict


def check_mandate(case: Case) -> Referral | None:
    """Only the best signature counts. Another beside it lifts no limit, and meets no need for two."""
    item, writer = case.item, str(case.best.signatory)
    mandates = case.claim.signatories[writer].mandates
    if not mandates:
        detail = f"Writer {writer} is not a signatory of account {item.account}."
        return Referral(Verdict.OUTSIDE_MANDATE, detail)
    for terms in mandates:
        if breach := _outside_terms(item, f"Writer {writer}", terms) or _needs_second(item, terms):
            return Referral(Verdict.OUTSIDE_MANDATE, breach)
    return None


def _outside_terms(item: Item, writer: str, terms: Terms) -> str | None:
    if terms.valid_from or terms.valid_until:
        if item.date is None:
            return f"{writer} may sign only within set dates, and the item has no date."
        if terms.valid_from and item.date < terms.valid_from:
            return f"{writer} may sign from {terms.valid_from}, and the item is dated {item.date}."
        if terms.valid_until and item.date > terms.valid_until:
            return f"{writer} may sign until {terms.valid_until}, and the item is dated {item.date}."
    if terms.limit is not None and (item.amount is None or item.amount > terms.limit):
        return f"{writer} may sign for up to {terms.limit:,}, and the item {_amount(item)}."
    return None


def _needs_second(item: Item, terms: Terms) -> str | None:
    above = terms.two_signatures_above
    if above is not None and (item.amount is None or item.amount > above):
        return f"The account needs two signatures above {above:,}, and the item {_amount(item)}."
    return None


def _amount(item: Item) -> str:
    return "has no amount" if item.amount is None else f"is for {item.amount:,}"
