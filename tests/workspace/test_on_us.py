"""Accounts and routing numbers as cash letters spell them."""

import gzip
from decimal import Decimal

import pytest

import paraph
from helpers import LENIENT, manifest, opened, results, signature
from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.enrolment.mandates import changed_mandates
from paraph.store.tables import Mandate
from paraph.synthetic.cashletters import Document, cash_letter
from paraph.synthetic.cheques import Entries
from paraph.workspace.on_us import with_serials_apart


def test_a_serial_before_the_account_and_a_canadian_routing_number(workspace, tmp_path, client):
    accounts = {7: "20915353", 8: "1234 567890/"}
    rows = [
        {"path": signature(tmp_path, hand, take), "writer": hand, "account": account, "routing": "000312345"}
        for hand, account in accounts.items()
        for take in range(3)
    ]
    paraph.enrol(workspace, manifest(tmp_path / "references.csv", rows), client=client)
    cheques = [
        (7, "0111 20915353", ""),
        (7, "0112 20915353", ""),
        (7, "20915353", "113"),
        (8, "1234 567890", ""),
    ]
    documents = [
        Document(
            Entries(account=account, serial=serial, routing="12345-003"),
            signature(tmp_path, hand, take).read_bytes(),
        )
        for take, (hand, account, serial) in enumerate(cheques, 10)
    ]
    (letter := tmp_path / "day.x937.gz").write_bytes(gzip.compress(cash_letter(documents)))
    found = results(paraph.scan(workspace, letter, budget=LENIENT, client=client))
    assert [(row["verdict"], row["account"], row["serial"]) for _, row in sorted(found.items())] == [
        ("match", "20915353", "0111"),
        ("match", "20915353", "0112"),
        ("match", "20915353", "113"),
        ("match", "1234 567890", ""),
    ]
    alone = paraph.verify(workspace, signature(tmp_path, 7, 20), account="0114 20915353/", budget=LENIENT)
    assert alone.verdict == "match"

    with_own_serial = [Item("", "", account="0111 20915353/", serial="5001")]
    assert with_serials_apart(opened(workspace), with_own_serial) == with_own_serial


def test_a_routing_number_that_format_1_stored_as_printed_is_the_same_bank():
    stored = Mandate(account="42", routing="12345003", writer="ann", limit=Decimal(5))
    for routing, changes in ("12345-003", 0), ("000312345", 0), ("12345-004", 2):
        again = Item("", "", account="42", routing=routing)
        assert len(changed_mandates("ann", [again], [], [stored], AccountRule(), False)) == changes


def test_accounts_that_would_share_a_key_are_not_enrolled_as_one(tmp_path, client):
    rows = [{"path": "a.png", "writer": "ann", "account": "001/765432"}]
    listed = manifest(
        tmp_path / "a.csv", [*rows, {"path": "b.png", "writer": "bob", "account": "001/765433"}]
    )
    with pytest.raises(paraph.ParaphError, match="both read as account 1 and a serial"):
        paraph.enrol(tmp_path / "workspace", listed, client=client)
    assert len(set(map(AccountRule("(.+)").key, ["001/765432", "001/765433"]))) == 2
