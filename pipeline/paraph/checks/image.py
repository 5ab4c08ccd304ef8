"""Can the image be judged at all?"""

from paraph.checks.case import Case, Referral, ScoredSignature


def check_image(case: Case) -> Referral | None:
    if not case.problem:
        return None
    # No signature decides, but a reviewer is shown the references of a sole signatory.
    writers = list(case.claim.signatories)
    return Referral(
        case.problem, case.remark, ScoredSignature(signatory=writers[0] if len(writers) == 1 else None)
    )
