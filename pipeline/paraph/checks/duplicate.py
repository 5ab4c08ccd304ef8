"""Has this cheque been presented twice?"""

from paraph.checks.case import Case, Referral
from paraph.verdicts import Verdict


def check_duplicate(case: Case) -> Referral | None:
    if case.duplicate_of is None:
        return None
    detail = f"A cheque with this account, serial and amount was also presented as {case.duplicate_of}."
    return Referral(Verdict.DUPLICATE, detail, copy_of=case.duplicate_of)
