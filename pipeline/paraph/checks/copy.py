"""Is a signature the same writing as on another document?"""

from paraph.checks.case import Case, Referral, ScoredSignature
from paraph.verdicts import Verdict


def check_copy(case: Case) -> Referral | None:
    if case.copy is None:
        return None
    detail = f"This is the same writing as on {case.copy.original}. No one signs twice alike."
    return Referral(Verdict.COPIED, detail, case.copy.signature, case.copy.original)


def suspects(case: Case) -> list[ScoredSignature]:
    """Those whose original must be sought: all that fit, or a copy could hide beside a better one."""
    return [
        signature
        for signature in case.signatures
        if case.fits(signature) and not case.claim.signatories[str(signature.signatory)].uses_stamp
    ]
