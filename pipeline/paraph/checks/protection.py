"""How well a writer's references protect them."""

WEAK, FAIR, GOOD = "weak", "fair", "good"
#: The least number of references, and their least agreement in per cent, for each grade.
_NEEDS = {GOOD: (6, 45), FAIR: (3, 30)}


def protection(references: int, agreement: int | None) -> str:
    """A model that does not say how its references agree is graded by their number."""
    for grade, (count, least) in _NEEDS.items():
        if references >= count and (agreement is None or agreement >= least):
            return grade
    return WEAK
