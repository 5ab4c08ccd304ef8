import datetime

import pytest

from paraph.methods.drift import allowance, one_sitting

MONDAY, FRIDAY, LATER = (datetime.date(2026, month, day) for month, day in [(3, 2), (3, 6), (9, 1)])


@pytest.mark.parametrize(
    ("days", "from_cheque", "share"),
    [
        ([None] * 4, [False] * 4, 1),
        ([None] * 4, [True] * 4, 0),
        ([MONDAY, FRIDAY, MONDAY], [True] * 3, 1),
        ([MONDAY, FRIDAY, LATER], [False] * 3, 0.333),
        ([None, None, None, LATER], [False] * 3 + [True], 0.5),
    ],
)
def test_references_are_of_one_sitting_unless_dates_or_cheques_say_otherwise(days, from_cheque, share):
    assert one_sitting(days, from_cheque) == share


def test_drift_is_allowed_for_only_where_the_references_cannot_show_it():
    assert allowance(10, 1) > allowance(10, 0.5) > allowance(10, 0) == allowance(1, 1) == 0
