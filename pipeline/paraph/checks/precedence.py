"""The verdict: that of the first check which objects."""

from collections.abc import Callable

from paraph.checks.case import Case, Judgement, Referral
from paraph.checks.copy import check_copy
from paraph.checks.duplicate import check_duplicate
from paraph.checks.image import check_image
from paraph.checks.mandate import check_mandate, cosignatories
from paraph.checks.signature import check_signature, nearest_references
from paraph.checks.writer import check_writer
from paraph.verdicts import Verdict

#: Each may take for granted that those before it found nothing.
CHECKS: tuple[Callable[[Case], Referral | None], ...] = (
    check_image,
    check_writer,
    check_signature,
    check_copy,
    check_duplicate,
    check_mandate,
)


def judgement_of(case: Case) -> Judgement:
    referral = next(filter(None, (check(case) for check in CHECKS)), None)
    if referral:
        verdict, detail, deciding = referral.verdict, referral.detail, referral.signature or case.best
    else:
        verdict, detail, deciding = Verdict.MATCH, _likeness(case), case.best
    if verdict in (Verdict.MATCH, Verdict.MISMATCH) and deciding.signatory in case.weak:
        detail += f" The references of {deciding.signatory} are too few or too unlike to be sure."
    if verdict in (Verdict.MISMATCH, Verdict.COPIED, Verdict.DUPLICATE):
        detail += _further_objections(case, verdict)
    if case.resend_of:
        detail += f" It was sent before, with the same image and fields, as {case.resend_of}."
    is_scored = deciding.score is not None
    return Judgement(
        verdict,
        detail,
        deciding,
        others=tuple(signature for signature in case.signatures if signature is not deciding),
        threshold=case.band.threshold if is_scored else None,
        budget=case.band.budget,
        signatories=len(case.references) if is_scored else 0,
        copy_of=referral.copy_of if referral else None,
        resend_of=case.resend_of,
    )


def _further_objections(case: Case, verdict: str) -> str:
    """A reviewer who clears the first objection pays the cheque, so they must know of the others."""
    referrals = filter(None, (check(case) for check in (check_duplicate, check_mandate)))
    return "".join(f" Also: {one.detail}" for one in referrals if one.verdict != verdict)


def _likeness(case: Case) -> str:
    if signatories := cosignatories(case):
        return f"The signatures are like the references of {' and '.join(signatories)}."
    return f"The signature is like {nearest_references(case)}."
