"""The rules that say whose a signature is."""

import itertools
from functools import cache

from paraph.archive.fields import Fields
from paraph.enrolment.attribution import of_account, of_writer
from paraph.enrolment.selection import spread_first
from paraph.enrolment.writing import Writing
from paraph.examination import content_of
from paraph.finding.signature import Ink
from paraph.store.tables import PAID_CHEQUE, SPECIMEN, USED, Reference
from paraph.synthetic.signatures import sample_inks

inks_of = cache(lambda hand: sample_inks(hand, 8))


def writing(hand, take, image=None, origin=PAID_CHEQUE, writer="", serial=None):
    """Those that share an `image` are not alone on it."""
    ink = Ink(inks_of(hand)[take].pixels, from_cheque=origin == PAID_CHEQUE)
    row = Reference(
        item=f"{hand}-{take}",
        writer=writer,
        origin=origin,
        outcome=USED,
        content=content_of(ink),
        image=image or f"{hand}-{take}",
        fields=Fields(serial=serial),
    )
    return Writing(row, ink, is_alone=image is None)


def cheques(hand, count, **columns):
    return [writing(hand, take, **columns) for take in range(count)]


def card(*hands):
    return [writing(hand, take, "card", SPECIMEN) for take, hand in enumerate(hands)]


def by_hand(writings):
    """What became of each true hand's signatures: their writers, or why they have none."""
    found = {}
    for one in writings:
        fate = one.row.outcome if one.is_refused else one.row.writer
        found.setdefault(int(one.row.item.split("-")[0]), set()).add(fate)
    return {hand: " and ".join(sorted(fates)) for hand, fates in found.items()}


def on_account(new, enrolled=(), is_open=True):
    signatories = sorted({one.row.writer for one in enrolled})
    return by_hand(
        of_account(enrolled, new, map("new {}".format, itertools.count(1)), signatories, is_open=is_open)
    )


def test_each_recurring_hand_is_a_signatory_whatever_the_order_and_a_stray_is_none():
    history = cheques(1, 3) + cheques(2, 4) + cheques(4, 1)
    assert on_account(history) == on_account(history[::-1]) == {2: "new 1", 1: "new 2", 4: "seen once"}


def test_one_cheque_that_is_listed_twice_does_not_recur():
    assert on_account(cheques(1, 3) + cheques(4, 2, serial="17")) == {1: "new 1", 4: "seen once"}


def test_a_found_hand_gains_no_right_beside_named_signatories_or_a_card():
    holder = [writing(1, 7, origin=SPECIMEN, writer="holder")]
    history = cheques(1, 3) + cheques(2, 3)
    assert on_account(history, holder, is_open=False) == {1: "holder", 2: "not a signatory"}
    assert on_account([*history, writing(1, 6, "card", SPECIMEN)]) == {1: "new 1", 2: "not a signatory"}


def test_what_only_ever_stands_beside_another_signature_must_do_so_often():
    beside = [writing(4, take, f"1-{take}") for take in range(4)]
    assert on_account(cheques(1, 8) + beside[:2]) == {1: "new 1", 4: "seen once"}
    assert on_account(cheques(1, 8) + beside) == {1: "new 1", 4: "new 2"}


def test_every_holder_on_a_card_signs_but_not_the_officer_who_signs_it_once():
    assert sorted(on_account(card(1, 2)).values()) == ["new 1", "new 2"]
    assert on_account(card(1, 1, 1, 2, 2, 4)) == {1: "new 1", 2: "new 2", 4: "seen once"}


def test_a_lone_crop_is_the_only_signatorys():
    crop, both = [writing(4, 0, origin=SPECIMEN)], cheques(1, 1, writer="a") + cheques(2, 1, writer="b")
    assert on_account(crop) == {4: "new 1"}
    assert on_account(crop, both[:1], is_open=False) == {4: "a"}
    assert on_account(crop, both, is_open=False) == {4: "seen once"}


def test_a_writers_label_stands_unless_the_images_speak_against_it():
    def named(new, enrolled=()):
        return by_hand(of_writer("w", enrolled, new))

    own = [writing(1, 7, origin=SPECIMEN, writer="w")]
    assert named(cheques(1, 1)) == {1: "w"}
    assert named(cheques(1, 4) + cheques(2, 2) + cheques(4, 1)) == {1: "w", 2: "other hand", 4: "other hand"}
    assert named(cheques(4, 1), own) == {4: "other hand"}
    assert named(card(1, 1, 1, 4)) == {1: "w", 4: "other hand"}
    assert named(card(1, 1, 1, 2, 2)) == {1: "several hands", 2: "several hands"}
    assert named(card(1, 1, 2, 2, 2), own) == {1: "w", 2: "other hand"}


def test_a_long_history_is_sampled_evenly_from_its_newest():
    assert spread_first(range(100_000), 4)[:5] == [0, 25_000, 50_000, 75_000, 1]
    assert spread_first("abc", 4) == ["a", "b", "c"]
