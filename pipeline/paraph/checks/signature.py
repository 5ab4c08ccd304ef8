"""Is the signature like a signatory's references?"""

from paraph.checks.case import Case, Referral
from paraph.verdicts import Verdict


def check_signature(case: Case) -> Referral | None:
    return None if case.fits(case.best) else Referral(Verdict.MISMATCH, case.remark or _unlikeness(case))


def nearest_references(case: Case) -> str:
    """The words for those that the best signature is most like."""
    count = case.references[str(case.best.signatory)]
    return f"the {f'{count} references' if count > 1 else 'one reference'} of {case.best.signatory}"


def _unlikeness(case: Case) -> str:
    count = len(case.signatures)
    subject = f"The best of {count} signatures" if count > 1 else "The signature"
    if len(case.references) > 1:
        nearest = nearest_references(case)
        return f"{subject} fits none of {len(case.references)} signatories. It is nearest to {nearest}."
    return f"{subject} is not like enough to {nearest_references(case)}."
