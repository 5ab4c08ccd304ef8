"""The checks on their own: no store, and no image."""

from dataclasses import replace
from decimal import Decimal
from itertools import product

import pytest

from paraph.archive.items import Item
from paraph.checks.case import Case, Claim, Copy, ScoredSignature, Signatory, Terms
from paraph.checks.copy import suspects
from paraph.checks.precedence import judgement_of
from paraph.types import Box
from paraph.verdicts import Band

FITS, FITS_TOO, UNLIKE = (
    ScoredSignature(Box(n, 0, 9, 9), 1.0, "deputy", score) for n, score in enumerate((1, 0, -5))
)
GOOD = Case(
    item=Item("cheque", "", amount=Decimal(100)),
    signatures=(FITS,),
    claim=Claim({"deputy": Signatory((Terms(),))}),
    references={"deputy": 5},
    model_version=1,
    band=Band(Decimal(0), 3, -1.88),
)
FAULTS = {
    "poor-image": {"problem": "poor-image"},
    "unknown-writer": {"references": {}},
    "mismatch": {"signatures": (UNLIKE,)},
    "copied": {"copy": Copy(FITS, "earlier")},
    "duplicate": {"duplicate_of": "first"},
    "outside-mandate": {"claim": Claim({"deputy": Signatory((Terms(limit=Decimal(99)),))})},
}


@pytest.mark.parametrize("present", list(product([False, True], repeat=len(FAULTS))))
def test_the_first_fault_gives_the_verdict(present):
    faults = [verdict for verdict, is_present in zip(FAULTS, present, strict=True) if is_present]
    case = replace(GOOD, **{name: value for verdict in faults for name, value in FAULTS[verdict].items()})
    assert judgement_of(case).verdict == [*faults, "match"][0]


def test_whoever_may_clear_the_first_fault_is_told_of_the_others():
    faults = FAULTS["mismatch"] | FAULTS["duplicate"] | FAULTS["outside-mandate"]
    detail = judgement_of(replace(GOOD, **faults)).detail
    assert all(words in detail for words in ("not like enough", "presented as first", "up to 99"))


def test_a_score_at_the_threshold_does_not_pass():
    assert judgement_of(replace(GOOD, band=Band(Decimal(0), 3, FITS.score))).verdict == "mismatch"


def test_every_signature_that_fits_is_suspected_of_being_a_copy_unless_it_is_a_stamp():
    stamp = replace(FITS, signatory="holder", score=2)
    claim = Claim(GOOD.claim.signatories | {"holder": Signatory((Terms(),), uses_stamp=True)})
    case = replace(GOOD, claim=claim, signatures=(stamp, FITS, FITS_TOO, UNLIKE))
    assert suspects(case) == [FITS, FITS_TOO]
    judgement = judgement_of(replace(case, copy=Copy(FITS_TOO, "earlier")))
    assert (judgement.deciding, judgement.others) == (FITS_TOO, (stamp, FITS, UNLIKE))
