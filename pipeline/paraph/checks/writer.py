"""Is there anyone to compare the signature with?"""

from paraph.checks.case import Case, Referral
from paraph.verdicts import Verdict


def check_writer(case: Case) -> Referral | None:
    if case.references:
        return None
    writers = " or ".join(case.claim.signatories)
    lacking = f"Model version {case.model_version} has no model of writer {writers}."
    return Referral(Verdict.UNKNOWN_WRITER, case.claim.refusal or lacking)
