"""A digest that moved would make every scan start again, or give stored items other identifiers."""

import datetime
from collections import namedtuple
from decimal import Decimal

from paraph.archive.items import Item, spelt_out
from paraph.archive.manifests.manifest import Manifest
from paraph.archive.manifests.spelling import Spelling
from paraph.options import Search
from paraph.places import Place
from paraph.types import Box
from paraph.workspace.items import fingerprints

ITEM = Item(
    "a",
    "/a.png",
    "1-2",
    box=Box(1, 2, 3, 4),
    amount=Decimal("0.10"),
    date=datetime.date(2025, 1, 2),
    extra={"m": "x"},
)


def test_a_later_field_changes_only_the_items_that_set_it():
    Later = namedtuple("Item", [*Item._fields, "payee"], defaults=[*Item._field_defaults.values(), None])
    blank, stated = Later(*ITEM), Later(*ITEM, payee="someone")
    today, later, changed = fingerprints([ITEM, blank, stated], Search("cheque", (0, 0.5, 1, 1)))
    assert today == later == "30044fa3c8ebf8ec1b8b8da27e704908" != changed
    assert spelt_out(ITEM) == spelt_out(blank) != spelt_out(stated)


def test_a_second_claim_on_one_image_keeps_its_identifier(tmp_path):
    (tmp_path / "items.csv").write_text("path,writer,amount\n/a.png,one,1\n/a.png,two,2.50\n")
    _, second = Manifest(Place.of(tmp_path / "items.csv"), Spelling())
    assert second.item == "/a.png#claim=ab5e69e6c4f1305f"
