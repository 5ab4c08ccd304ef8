"""Which earlier documents make an item a resend, a copy or a duplicate. No store, and no image."""

import datetime
from dataclasses import replace
from decimal import Decimal

import pytest

from paraph.archive.fields import Fields
from paraph.store.tables import Reference, SignatureRow
from paraph.types import Box
from paraph.workspace.presentations import precedents

CHEQUE = Fields("100", "111", "7", None, Decimal("78.12"))


def row(item, scan, image="a", day=1, *, returned=False, offset=None, **fields):
    date = datetime.date(2025, 3, day)
    return SignatureRow(
        item=item,
        source=item,
        offset=offset,
        scan=str(scan),
        listed=10 * scan,
        revision=10 * scan,
        image=image,
        day=date,
        returned=returned,
        found=Box(0, 0, 9, 9),
        fields=CHEQUE._replace(date=date)._replace(**fields),
    )


def reference(like, origin="paid cheque", scan=""):
    names = ("item", "image", "day", "fields", "found", "returned")
    return Reference(writer="w", origin=origin, outcome="", scan=scan, **{n: getattr(like, n) for n in names})


def finding(page, *stored, forged=()):
    """What holds against `page` at its first judgement, and again once later scans are stored."""
    found = precedents([page], [page, *stored], page.revision + 1, forged)
    named = {"resend": found.resend_of, "copied": found.same_image, "duplicate": found.duplicate_of}
    return {name: item for name, item in named.items() if item}


FIRST = row("first", 1)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (row("moved", 2), {"resend": "first"}),
        (row("raised", 2, amount=Decimal(99000)), {"copied": "first"}),
        (row("renumbered", 2, serial="8"), {"copied": "first"}),
        (row("other account", 2, account="200"), {"copied": "first"}),
        (row("no serial", 2, serial=None), {"copied": "first"}),
        (row("another day", 2, day=2), {"duplicate": "first"}),
        (row("no day", 2, date=None), {"duplicate": "first"}),
        (row("another image", 2, "b"), {"duplicate": "first"}),
        (row("by writer", 2, "b", account=None, routing=None), {"duplicate": "first"}),
        (row("other bank", 2, "b", routing="222"), {}),
        (row("next cheque", 2, "b", serial="8"), {}),
        (row("its return", 2, day=5, returned=True), {}),
        (row("first", 2, amount=Decimal(87)), {}),
        (replace(row("less said", 2, amount=None), source="first"), {"resend": "first"}),
        (replace(row("other box", 2), found=Box(20, 0, 29, 9)), {}),
    ],
    ids=lambda value: getattr(value, "item", ""),
)
def test_what_follows_a_stored_cheque(page, expected):
    assert finding(page, FIRST) == expected
    assert page.item == "first" or finding(FIRST, page) == {}


def test_arrival_decides_and_a_doubtful_pair_in_one_listing_is_referred():
    true, backdated = row("true", 1, day=9), row("backdated", 2, "b", day=1)
    assert (finding(true, backdated), finding(backdated, true)) == ({}, {"duplicate": "true"})
    again, other = row("again", 1, day=10), row("other", 1, "b", day=12)
    assert (finding(true, again), finding(again, true)) == ({}, {"duplicate": "true"})
    assert (finding(true, other), finding(other, true)) == ({"duplicate": "other"}, {"duplicate": "true"})
    notice = row("notice", 1, "r", day=11, returned=True, offset=0)
    assert finding(true, notice, other) == finding(other, true, notice) == {}
    raised = row("raised", 1, amount=Decimal(99000))
    assert (finding(true, raised), finding(raised, true)) == ({"copied": "raised"}, {"copied": "true"})


def test_a_scan_that_was_overtaken_or_resumed_counts_what_was_judged_meanwhile():
    slow = replace(row("slow", 1), revision=30)
    assert finding(slow, row("quick", 2, "b", day=9)) == {"duplicate": "quick"}
    assert finding(replace(slow, listed=30), row("before the crash", 1, "b", day=9))


def test_a_resend_stands_where_its_first_stood():
    second, raised = row("second", 2, "b"), row("raised", 2, serial="8")
    assert finding(row("first again", 3), FIRST, second, raised) == {"resend": "first"}
    assert finding(row("second again", 3, "b"), FIRST, second) == {"resend": "second", "duplicate": "first"}
    assert finding(row("readable", 2), row("cut off", 1, "")) == {}


def test_a_cash_letter_that_holds_a_cheque_twice_or_numbers_it_anew_is_no_resend():
    once, twice = (replace(row(f"item={n}", 1, offset=n), source="letter") for n in (9, 10))
    assert (finding(once, twice), finding(twice, once)) == ({}, {"duplicate": "item=9"})
    assert finding(row("new", 2, sequence="2"), row("old", 1, sequence="1")) == {"duplicate": "old"}


def test_each_return_takes_back_one_presentation():
    notice = row("notice", 2, "r", day=3, returned=True, offset=0)
    second, third = row("second", 3, "b", day=1), row("third", 4, "c")
    enrolled = reference(notice, scan="2")
    for returns in ([notice], [enrolled], [notice, enrolled], [replace(FIRST, returned=True)]):
        assert finding(second, FIRST, *returns) == {}
        assert finding(third, FIRST, second, *returns) == {"duplicate": "second"}
    assert finding(second, FIRST, notice, forged={"a"}) == {"duplicate": "first"}
    # The bank returned the duplicate, so the first was paid.
    refused = [FIRST, row("refused", 1, "b", day=2), notice, enrolled]
    assert finding(third, *refused) == {"duplicate": "first"}
    assert finding(third, FIRST, row("unpaid", 2, "b", returned=True)) == {"duplicate": "first"}
    assert finding(second, FIRST, replace(notice, scan="5", revision=50)) == {"duplicate": "first"}


def test_only_a_cheque_is_no_copy_of_the_reference_that_was_made_from_it():
    paid = reference(FIRST)
    assert finding(FIRST, paid) == finding(row("from the letter", 2, sequence="5"), paid) == {}
    assert finding(row("later", 2, day=2), paid) == {"duplicate": "first"}
    assert finding(row("raised", 2, amount=Decimal(99000)), paid) == {"copied": "first"}
    bare = replace(FIRST, fields=Fields())
    assert finding(bare, reference(bare, "specimen")) == {"copied": "first"}
    assert finding(replace(bare, from_cheque=True), reference(bare, "specimen")) == {}
