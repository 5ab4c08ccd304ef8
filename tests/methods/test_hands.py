"""Telling hands apart, with nothing fitted beforehand."""

import csv
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from paraph.finding.find import find_signatures
from paraph.finding.rescan import rescan
from paraph.methods.hands import agreement, distances, hands_of, main_hand, strays
from paraph.synthetic.signatures import sample_inks


def groups(inks):
    return [hand.typical for hand in hands_of(distances(inks))]


def test_two_holders_are_told_apart_and_from_a_stranger_also_on_cheques():
    inks = sample_inks(1, 5) + sample_inks(2, 3) + sample_inks(4, 1)
    for scanned in (inks, [rescan(ink, 1) for ink in inks]):
        assert groups(scanned)[:2] == [[0, 1, 2, 3, 4], [5, 6, 7]]
    assert groups(inks[:1]) == [[0]]


def test_a_few_that_lie_just_outside_a_hand_are_odd_and_no_hand_of_their_own():
    apart = np.full((10, 10), 2.0)
    apart[8:, :8] = apart[:8, 8:] = 2.48
    apart[7, :7] = apart[:7, 7] = 2.3
    np.fill_diagonal(apart, 0)
    (hand,) = hands_of(apart)
    assert (hand.typical, sorted(hand.odd)) == (list(range(7)), [7, 8, 9])


@pytest.mark.parametrize("count", [3, 6])
def test_a_stray_is_found_and_no_other(count):
    for writer in range(100, 103):
        own = sample_inks(writer, count)
        assert strays(distances(own)) == []
        assert strays(distances([own[0], *sample_inks(writer + 50, 1), *own[2:]])) == [1]


def test_strays_are_a_minority_but_the_main_hand_is_one_even_without_a_majority():
    own, other = sample_inks(100, 4), sample_inks(101, 4)
    assert strays(distances(other[:2] + own)) == [0, 1]
    assert strays(distances([own[0], other[0]])) == strays(distances(own + other)) == []
    assert main_hand(distances(own + other)) == [0, 1, 2, 3]


def test_agreement_tells_one_hand_from_several():
    own, mixed = sample_inks(1, 4), [sample_inks(writer, 1)[0] for writer in range(4)]
    assert agreement(distances(own)) > 45 > 20 > agreement(distances(mixed))
    assert agreement(distances(own[:1])) is None


@pytest.mark.parametrize("name", ["cedar", "hindi", "utsig"])
def test_real_joint_accounts_fall_into_their_two_hands(shared_data, name):
    paths = defaultdict(list)
    with (shared_data / name / "references.csv").open() as file:
        for row in csv.DictReader(file):
            paths[row["writer"]].append(shared_data / name / row["path"])
    writers = [
        [
            find_signatures(np.array(Image.open(path).convert("L")), layout="crop").signatures[0].ink
            for path in own[:5]
        ]
        for own in list(paths.values())[-12:]
    ]
    accounts = [groups(first + second) for first, second in zip(writers[::2], writers[1::2], strict=True)]
    assert all(max(hand) < 5 or min(hand) >= 5 for hands in accounts for hand in hands)
    assert sum(len(hand) for hands in accounts for hand in hands[:2]) >= 0.8 * 60
