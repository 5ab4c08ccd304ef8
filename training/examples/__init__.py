"""Generated images as the networks' inputs, with the right answers."""

from typing import Any

from numpy.typing import NDArray

#: Named arrays: the network's inputs, and the answers.
Example = dict[str, NDArray[Any]]
