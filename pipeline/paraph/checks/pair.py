"""Is what was found as one signature the signatures of two signatories?"""

from paraph.checks.case import Case
from paraph.checks.mandate import check_mandate, signers
from paraph.checks.signature import check_signature
from paraph.finding.view import share_within

#: A signature with this share of its box in another's was cut from that.
_CUT_FROM = 0.8


def may_be_pair(case: Case) -> bool:
    """Whether two signatories' signatures could let an item pass that does not as it was found."""
    return len(case.references) > 1 and bool(check_signature(case) or check_mandate(case))


def is_pair(found: Case, parted: Case) -> bool:
    """Whether to judge the item as `parted` into two signatures, and not by the one that was `found`.

    Each of the two must be another signatory's, so half of a signature gains nothing.
    """
    return len({one.signatory for one in signers(parted)}) > 1 and not _may_be_one_name(found, parted)


def _may_be_one_name(found: Case, parted: Case) -> bool:
    """Whether the two may be the words of one person's name, each enrolled as a signatory by mistake."""
    whole, parts = found.best, parted.signatures
    if not all(
        whole.found and one.found and share_within(one.found, whole.found) > _CUT_FROM for one in parts
    ):
        return False
    # A card on which a name was taken for two gives each of them a single reference.
    if any(found.references[str(one.signatory)] == 1 for one in parts):
        return True
    theirs = [one.score or 0 for one in parts if one.signatory == whole.signatory]
    return found.fits(whole) and all(score <= (whole.score or 0) for score in theirs)
