"""The loop that compares two sketches at every small shift."""

from paraph.compiled import kernel
from paraph.types import Reals


@kernel
def square_gaps(strokes: Reals, padded: Reals, squares: Reals) -> None:
    """Add to the inner rows of `squares` (shifts, rows + 2, columns) each cell's squared difference.

    `strokes` is (directions, rows, columns), and `padded` is larger by the room for the shifts.
    """
    directions, rows, columns = strokes.shape
    across = padded.shape[2] - columns + 1
    for shift in range(len(squares)):
        for direction in range(directions):
            for row in range(rows):
                ours, theirs = (
                    strokes[direction, row],
                    padded[direction, row + shift // across, shift % across :],
                )
                for column in range(columns):
                    squares[shift, row + 1, column] += (theirs[column] - ours[column]) ** 2
