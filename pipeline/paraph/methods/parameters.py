"""Checks of the parameters that users give a method."""

from collections.abc import Sequence

from paraph.errors import ParaphError


def check_number(name: str, value: object, least: float, most: float, whole: bool = False) -> None:
    """Refuse a `value` that is no number from `least` to `most`."""
    numeric = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (numeric and least <= value <= most):  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise ParaphError(f"`{name}` must be {kind} from {least:g} to {most:g}, not {value!r}.")


def whole_numbers(name: str, values: object, least: int, most: int) -> tuple[int, ...]:
    """A list of whole numbers from `least` to `most`, as a tuple."""
    numbers = tuple(as_list(name, values))
    for number in numbers:
        check_number(name, number, least, most, whole=True)
    if len(set(numbers)) < len(numbers):
        raise ParaphError(f"`{name}` must not repeat a number, as {list(numbers)} does.")
    return numbers  # type: ignore[return-value]


def as_list(name: str, values: object) -> Sequence[object]:
    """Refuse `values` unless it is a list with something in it."""
    if not isinstance(values, list | tuple) or not values:
        raise ParaphError(f"`{name}` needs a list of at least one value where it has {values!r}.")
    return values
