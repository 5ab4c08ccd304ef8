"""Which items come first, and on which page."""

from collections import defaultdict
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.reports.queue.paging import FRONT_PAGE, PAGE_LIMIT, Paging
from paraph.reports.queue.risk import CHANCE_OF_LOSS, ranks
from paraph.store.columns import to_columns
from paraph.verdicts import Result, Verdict


def test_ranks_go_by_expected_loss_across_verdicts():
    in_order = [
        ("outside-mandate", 1.0, 9000),
        ("mismatch", -9.0, 2000),
        ("unsigned", None, 260),
        ("mismatch", -2.0, 2000),
        ("copied", 0.5, 120),
        ("unreadable", None, None),
        ("unsigned", None, 0),
        ("poor-image", None, 0),
    ]
    rows = [
        Result(
            item=str(-n),
            source="",
            verdict=verdict,
            score=score,
            threshold=-1.9,
            amount=amount and Decimal(amount),
        )
        for n, (verdict, score, amount) in enumerate(in_order)
    ]
    assert ranks(to_columns(Result, rows)).tolist() == list(range(1, len(rows) + 1))
    assert set(CHANCE_OF_LOSS) == set(Verdict) - {Verdict.MATCH}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 2500), st.integers(1, 4), st.none() | st.integers(1, 2500))
def test_every_rank_is_on_one_page_and_the_shares_are_even(referred, shares, capacity):
    paging, pages = Paging(referred, shares, capacity), defaultdict(list)
    for rank in range(1, referred + 1):
        pages[paging.place(rank)].append(rank)

    assert set(pages) == {(s, p + 1) for s in range(1, shares + 1) for p in range(paging.pages(s))}
    files = {paging.file(*place) for place in pages}
    assert len(files) == len(pages) and (FRONT_PAGE in files) == (shares == 1)
    for place, own in pages.items():
        assert len(own) <= PAGE_LIMIT and set(own) <= set(paging.ranks(place[0]))
        assert {rank > (capacity or referred) for rank in own} == {paging.is_beyond_capacity(*place)}


def test_only_shares_or_a_capacity_draw_more_than_a_few_pages():
    pagings = (Paging.of(9000, *options) for options in [(None, None), (None, 50), (None, 3000), (1, 50)])
    assert [one.paged for one in pagings] == [2000, 2000, 3000, 9000]
