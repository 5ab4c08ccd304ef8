"""May those who signed this item do so?"""

import datetime
from decimal import Decimal

from paraph.archive.items import Item
from paraph.checks.case import Case, Claim, Referral, ScoredSignature, Terms
from paraph.verdicts import Verdict


def check_mandate(case: Case) -> Referral | None:
    """Where one signature is enough, only the best counts. Another beside it lifts no limit."""
    if len(cosignatories(case)) > 1:
        return None
    if breach := _breach(case, case.best):
        return Referral(Verdict.OUTSIDE_MANDATE, breach)
    if need := _need_for_two(case):
        return Referral(Verdict.OUTSIDE_MANDATE, f"{need} {_why_not_two(case)}")
    return None


def cosignatories(case: Case) -> list[str]:
    """On an item that needs two signatures, the different signatories who signed within their mandates."""
    if not _need_for_two(case):
        return []
    return list(dict.fromkeys(str(one.signatory) for one in signers(case) if not _breach(case, one)))


def signers(case: Case) -> list[ScoredSignature]:
    """The signatures that fit just one signatory. Two that one fits may be one person, enrolled twice."""
    return [
        one
        for one in case.signatures
        if case.fits(one) and (one.runner_up is None or one.runner_up <= case.band.threshold)
    ]


def _mandates(case: Case, signature: ScoredSignature) -> tuple[Terms, ...]:
    return case.claim.signatories[str(signature.signatory)].mandates


def _breach(case: Case, signature: ScoredSignature) -> str | None:
    item, writer = case.item, f"Writer {signature.signatory}"
    if not (mandates := _mandates(case, signature)):
        return f"{writer} is not a signatory of account {item.account}."
    breaches = (_closure(item, terms) or _outside_terms(item, writer, terms) for terms in mandates)
    return next(filter(None, breaches), None)


def _closure(item: Item, terms: Terms) -> str | None:
    if terms.closed is None or (item.date and item.date < terms.closed):
        return None
    return (
        "The account is closed."
        if terms.closed == datetime.date.min
        else f"The account was closed on {terms.closed}."
    )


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


def _need_for_two(case: Case) -> str | None:
    if (above := _exceeded(case.item, _mandates(case, case.best))) is None:
        return None
    return f"The account needs two signatures above {above:,}, and the item {_amount(case.item)}."


def needs_two(item: Item, claim: Claim) -> bool:
    """Whether none of the signatories may sign the item alone."""
    return all(_exceeded(item, one.mandates) is not None for one in claim.signatories.values())


def _exceeded(item: Item, mandates: tuple[Terms, ...]) -> Decimal | None:
    """The amount above which two must sign, unless the item is within it."""
    amounts = (terms.two_signatures_above for terms in mandates if terms.two_signatures_above is not None)
    return next((above for above in amounts if item.amount is None or item.amount > above), None)


def _why_not_two(case: Case) -> str:
    if len(case.signatures) == 1:
        return "It bears one."
    if case.item.writer:
        return "It names its writer, so no other signatory was looked for."
    first, second, *_ = case.signatures
    if not case.fits(second):
        return "Its second signature fits no signatory."
    if first.signatory == second.signatory:
        return f"Both are like the references of {first.signatory}."
    return _breach(case, second) or "One of its signatures fits several signatories."


def _amount(item: Item) -> str:
    return "has no amount" if item.amount is None else f"is for {item.amount:,}"
