import subprocess
import sys
import zlib

import cv2
import numpy as np

from paraph.synthetic.signatures import draw_signature, sample_inks


def outline(pixels):
    """A coarse picture of where the ink lies, of unit length."""
    small = cv2.GaussianBlur(cv2.resize(~pixels, (48, 16), interpolation=cv2.INTER_AREA) / 255, (0, 0), 1)
    small -= small.mean()
    return small.ravel() / np.linalg.norm(small)


def test_another_process_draws_the_same_image():
    program = (
        "import zlib; from paraph.synthetic.signatures import *; print(zlib.crc32(draw_signature(5, 2)))"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    draw_signature(5, 1)
    assert int(printed) == zlib.crc32(draw_signature(5, 2))


def test_every_writer_signs_a_crop_of_a_likely_size_on_white_paper():
    for writer in [*range(150), *range(10**9, 10**9 + 150)]:
        pixels = draw_signature(writer, writer % 7, forged=writer % 2 == 1)
        assert pixels.dtype == np.uint8
        assert 130 < max(pixels.shape) < 1100
        assert 0.01 < np.mean(pixels < 128) < 0.3
        assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def test_takes_are_nearer_than_imitations_and_imitations_than_other_writers():
    likeness = []
    for writer in range(40):
        others = (
            draw_signature(writer, 1),
            draw_signature(writer, 1, forged=True),
            draw_signature(writer + 1, 1),
        )
        likeness.append([outline(draw_signature(writer, 0)) @ outline(other) for other in others])
    take, imitation, stranger = np.mean(likeness, axis=0)
    assert 0.95 > take > imitation + 0.05 > stranger + 0.2


def test_sample_inks_are_all_found():
    assert all(len(sample_inks(10**9 + writer, 3)) == 3 for writer in range(40))
