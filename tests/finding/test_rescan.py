"""The simulated pen and cheque scanner."""

import numpy as np

from paraph.finding.pen import stroke_width
from paraph.finding.rescan import DIAGONALS, rescan
from paraph.synthetic.signatures import sample_inks

(INK,) = sample_inks(0, 1)


def test_a_rescan_is_repeatable_bitonal_and_cropped():
    scan = rescan(INK, 1)
    np.testing.assert_array_equal(scan.pixels, rescan(INK, 1).pixels)
    assert scan.from_cheque
    assert set(np.unique(scan.pixels)) == {0, 255}
    assert all(edge.any() for edge in (*scan.pixels[[0, -1]], *scan.pixels.T[[0, -1]]))


def test_variants_run_from_fine_pens_to_bold_ones_at_the_size_of_a_cheque():
    scans = [rescan(INK, variant).pixels for variant in range(8)]
    widths = [stroke_width(pixels // 255) for pixels in scans]
    assert 2 < min(widths) < 3.8 < 5 < max(widths) < 7.5
    assert all(0.8 * DIAGONALS[0] < np.hypot(*pixels.shape) < 1.2 * DIAGONALS[1] for pixels in scans)
