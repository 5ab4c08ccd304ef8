"""What rows of references do to mandates."""

from dataclasses import replace
from decimal import Decimal

import paraph
from helpers import LENIENT, manifest, opened, results, signature
from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.enrolment.mandates import changed_mandates
from paraph.store.tables import MANDATES, Mandate

CARD = Item("card", "", writer="w", account="100")
HELD = Mandate(account="100", writer="w", limit=Decimal(500))


def limits(accepted, refused=(), stored=(), replacing=False):
    rows = changed_mandates("w", accepted, refused, stored, AccountRule(), replacing)
    return {row.account: row.limit for row in rows if not row.withdrawn}


def test_a_refused_rows_terms_change_nothing_but_bound_what_the_others_newly_grant():
    refused = [CARD._replace(limit=Decimal(n)) for n in (9, 7)]
    assert limits([CARD], refused, [HELD]) == {}
    assert limits([CARD], refused) == limits([CARD], refused, [HELD], replacing=True) == {"100": 7}
    assert limits([CARD._replace(limit=Decimal(50))], refused) == {"100": 50}
    assert limits([CARD._replace(account="200")], refused) == {"200": None}


def test_a_paid_cheque_does_not_bring_a_signatory_back():
    paid, left = CARD._replace(amount=Decimal(1)), replace(HELD, withdrawn=True)
    assert limits([paid], stored=[left]) == {}
    assert limits([CARD], stored=[left]) == limits([paid]) == {"100": None}
    assert limits([paid], stored=[replace(left, lost=True)]) == {"100": 500}


def test_no_refused_row_grants_a_mandate(workspace, references, tmp_path, client):
    cases = {
        "returned": {"path": signature(tmp_path, 1, 20), "returned": "yes"},
        "unreadable": {"path": "", "limit": 9},
        "too recent": {"path": signature(tmp_path, 1, 21), "amount": 1, "date": "2999-01-01"},
        "other hand": {"path": signature(tmp_path, 6, 0)},
        "repeated": {"path": references / "writer-01/take-00.png"},
    }
    rows = [{"item": name, "writer": "writer-01", "account": name} | row for name, row in cases.items()]
    second = {"writer": "writer-02", "account": "200"}
    rows += [
        second | {"item": "used", "path": signature(tmp_path, 2, 20)},
        second | {"item": "bad cell", "path": signature(tmp_path, 2, 21), "limit": "5OO"},
    ]
    enrolment = paraph.enrol(workspace, manifest(tmp_path / "more.csv", rows), client=client)
    found = results(enrolment, "references.csv")
    assert [found[name]["outcome"] for name in cases] == list(cases)
    assert {row.account for row in opened(workspace).current(MANDATES) if not row.implied} == {
        "REPEATED",
        "200",
    }
    assert "2 of the refused references state terms" in enrolment.warnings[0]
    result = paraph.verify(workspace, signature(tmp_path, 2, 22), account="200", amount=600, budget=LENIENT)
    assert result.verdict == "outside-mandate"
