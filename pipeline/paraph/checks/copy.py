"""Is a signature the same writing as on another document?"""

from paraph.checks.case import Case, Referral, ScoredSignature
from paraph.verdicts import Verdict

_DETAILS = {
    "writing": "This is the same writing as on {}. No one signs twice alike.",
    "image": "This is the very image of {}, presented as another cheque.",
    "forged image": "This is the image of {}, which an analyst marked forged.",
}


def check_copy(case: Case) -> Referral | None:
    if case.copy is None:
        return None
    detail = _DETAILS[case.copy.shares].format(case.copy.original)
    return Referral(Verdict.COPIED, detail, case.copy.signature, case.copy.original)


def suspects(case: Case) -> list[ScoredSignature]:
    """Those whose original must be sought: all that fit, or a copy could hide beside a better one."""
    return [
        signature
        for signature in case.signatures
        if case.fits(signature) and not case.claim.signatories[str(signature.signatory)].uses_stamp
    ]
