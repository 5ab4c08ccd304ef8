"""When one found signature is judged as two."""

from dataclasses import replace
from decimal import Decimal

import pytest

from paraph.archive.items import Item
from paraph.checks.case import Case, Claim, ScoredSignature, Signatory, Terms
from paraph.checks.mandate import needs_two
from paraph.checks.pair import is_pair, may_be_pair
from paraph.types import Box
from paraph.verdicts import Band

WHOLE, LEFT, RIGHT, ABOVE = (
    Box(0, 100, 500, 200),
    Box(0, 100, 240, 200),
    Box(260, 100, 500, 200),
    Box(0, 0, 500, 90),
)
CLAIM = Claim(dict.fromkeys("abc", Signatory((Terms(two_signatures_above=Decimal(100)),))))


def case(*signatures, amount=500, **references):
    """Each signature is a box, a signatory, a score and perhaps a runner-up's."""
    return Case(
        item=Item("cheque", "", amount=Decimal(amount)),
        signatures=tuple(ScoredSignature(box, 1.0, *rest) for box, *rest in signatures),
        claim=CLAIM,
        references=dict.fromkeys("abc", 5) | references,
        model_version=1,
        band=Band(Decimal(0), 3, -1.88),
    )


BOTH = case((LEFT, "a", 0), (RIGHT, "b", -1))


def test_only_a_joint_accounts_cheque_that_would_be_referred_is_read_again():
    assert may_be_pair(case((WHOLE, "a", -5), amount=50)) and may_be_pair(case((WHOLE, "a", 0)))
    assert not may_be_pair(case((WHOLE, "a", 0), amount=50))
    assert not may_be_pair(replace(case((WHOLE, "a", -5)), references={"a": 5}))


@pytest.mark.parametrize(
    ("second", "expected"),
    [(("b", -1), True), (("b", -2), False), (("a", -1), False), (("b", 0, -1), False)],
    ids=["another signatory", "a stranger", "the same twice", "like two signatories"],
)
def test_each_part_must_be_clearly_another_signatorys(second, expected):
    assert is_pair(case((WHOLE, "a", -5)), case((LEFT, "a", 0), (RIGHT, *second))) == expected


def test_what_fits_someone_better_whole_is_one_name():
    assert not is_pair(case((WHOLE, "c", -1)), BOTH) and not is_pair(case((WHOLE, "a", 1)), BOTH)
    assert is_pair(case((WHOLE, "a", -1)), BOTH)


def test_no_signature_is_cut_in_two_for_a_signatory_with_one_reference():
    assert not is_pair(case((WHOLE, "a", -5), b=1), BOTH)


def test_an_overlooked_signature_beside_the_found_one_is_no_part_of_it():
    assert is_pair(case((WHOLE, "a", 1), b=1), case((WHOLE, "a", 1), (ABOVE, "b", 0)))


def test_an_item_needs_two_only_if_nobody_may_sign_it_alone():
    item, free = BOTH.item, Claim(CLAIM.signatories | {"d": Signatory((Terms(),))})
    assert needs_two(item, CLAIM) and needs_two(item._replace(amount=None), CLAIM)
    assert not needs_two(item._replace(amount=Decimal(100)), CLAIM) and not needs_two(item, free)
