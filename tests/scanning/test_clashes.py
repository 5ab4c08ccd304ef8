"""A cheque under an identifier that another has."""

import datetime
import shutil
from dataclasses import replace
from decimal import Decimal

import pytest

import paraph
from helpers import LENIENT, copy_of, manifest, results, signature, verdicts
from paraph.archive.accounts import AccountRule
from paraph.archive.items import Item
from paraph.checks.case import Judgement
from paraph.scanning.clashes import is_same_item
from paraph.store.tables import ItemRow, VerdictRow

BARE = Item("1", "monday/1.tif", "v1", writer="w")
FULL = BARE._replace(serial="7", amount=Decimal(5), date=datetime.date(2025, 3, 3))
ELSEWHERE, OVERWRITTEN = {"source": "tuesday/1.tif"}, {"file_version": "v2"}


@pytest.mark.parametrize(
    ("stored", "change", "image", "archive", "expected"),
    [
        (FULL, {"amount": Decimal(6)}, None, "corrections.csv", True),
        (FULL, OVERWRITTEN | {"amount": Decimal(6)}, "same", "monday.csv", True),
        (FULL, OVERWRITTEN | {"serial": "8"}, "other", "monday.csv", False),
        (FULL, ELSEWHERE, "other", "rescans.csv", True),
        (FULL, ELSEWHERE | {"serial": "8"}, "other", "monday.csv", False),
        (FULL, ELSEWHERE | {"amount": Decimal(99000)}, "same", "tuesday.csv", False),
        (FULL, ELSEWHERE | {"date": datetime.date(2025, 3, 4)}, "other", "monday.csv", False),
        (FULL, ELSEWHERE | {"date": datetime.date(2025, 3, 4)}, "same", "tuesday.csv", False),
        (FULL, {"page": 5, "serial": "8"}, "same", "tuesday.csv", False),
        (BARE, ELSEWHERE, "same", "moved.csv", True),
        (BARE, ELSEWHERE, "other", "monday.csv", True),
        (BARE, ELSEWHERE, "other", "tuesday.csv", False),
        (BARE, ELSEWHERE, None, "tuesday.csv", False),
        (BARE, OVERWRITTEN, "other", "tuesday.csv", True),
        (BARE, OVERWRITTEN | {"writer": "v"}, "other", "monday.csv", False),
    ],
)
def test_a_correction_a_move_and_a_rescan_are_the_same_item(stored, change, image, archive, expected):
    verdict = VerdictRow(item=stored, archive="monday.csv", image_sha256="same")
    row = ItemRow(item=stored._replace(**change), archive=archive, claim=int("writer" in change))
    assert is_same_item(row, verdict, AccountRule(), image) == expected
    assert is_same_item(row, replace(verdict, erased=True), AccountRule(), image) == (image == "same")


def test_only_a_referred_cheque_can_be_rescanned_in_another_archive():
    row = ItemRow(item=FULL._replace(**ELSEWHERE), archive="tuesday.csv")
    for verdict in ("match", "poor-image"):
        stored = VerdictRow(item=FULL, archive="monday.csv", judgement=Judgement(verdict))
        assert is_same_item(row, stored, AccountRule(), "other") == (verdict != "match")


def test_two_days_that_number_their_items_alike_are_both_kept(workspace, tmp_path, client):
    def scan(day, *paths):
        rows = [{"item": n, "path": path, "writer": "writer-01"} for n, path in enumerate(paths, 1)]
        listed = manifest(tmp_path / f"{day}.csv", rows)
        return paraph.scan(workspace, listed, budget=LENIENT, tables_only=True, client=client)

    true, forged, unmoved = (signature(tmp_path, *take) for take in [(1, 20), (9, 0), (1, 21)])
    assert verdicts(scan("monday", true, forged, unmoved)) == {"1": "match", "2": "mismatch", "3": "match"}
    second_day = (
        "tuesday",
        copy_of(true, 2),
        signature(tmp_path, 1, 22),
        shutil.copy(unmoved, tmp_path / "moved.png"),
    )
    tuesday = scan(*second_day)
    found = {
        item.partition("#cheque=")[0]: (row["verdict"], row["copy_of"])
        for item, row in results(tuesday).items()
    }
    assert found == {"1": ("copied", "1"), "2": ("match", "")}
    assert (tuesday.found, tuesday.earlier) == (
        3,
        1,
    ) and "2 of the items have the identifier" in tuesday.warnings[0]
    assert results(scan(*second_day)) == {}
    assert paraph.status(workspace).verdicts == {"match": 3, "mismatch": 1, "copied": 1}
