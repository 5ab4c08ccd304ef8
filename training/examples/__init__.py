"""Generated pages as the networks' inputs, with the right answers."""

from paraph.types import Reals

#: Named arrays: "planes" is the input, and the others are the answers.
Example = dict[str, Reals]
