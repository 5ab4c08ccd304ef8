"""The default method from pixels to verdict, on synthetic writers who are not in its cohort."""

import csv
import io

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics.pairwise import cosine_similarity

from paraph.errors import ParaphError
from paraph.finding.find import find_signatures
from paraph.finding.rescan import rescan
from paraph.methods.calibration import calibrate, make_specimen, standardise, threshold, trial
from paraph.methods.fused.method import Fused
from paraph.methods.fused.shapes import shapes_of
from paraph.synthetic.signatures import draw_signature, sample_inks

METHOD = Fused()
NEWCOMERS = range(100, 106)


class Bank:
    def __init__(self):
        inks = [sample_inks(writer, 4) for writer in range(METHOD.least_writers)]
        self.vocabulary = METHOD.learn([ink for own in inks for ink in own])
        writers = [self.specimens(own) for own in inks]
        self.cohort = METHOD.gather(writers)
        trials = [
            trial(
                METHOD,
                self.cohort,
                own,
                cohort_index,
                [writers[cohort_index - 1][0], writers[cohort_index - 2][0]],
            )
            for cohort_index, own in enumerate(writers)
        ]
        self.calibration = calibrate(METHOD, trials, [False] * len(trials))
        self.threshold = threshold(self.calibration, 3)

    def specimens(self, inks):
        return [make_specimen(METHOD, self.vocabulary, ink) for ink in inks]

    def scores(self, references, inks, method=METHOD):
        model = method.train(self.cohort, self.specimens(references), None)
        raw = method.score(self.cohort, model, [method.extract(self.vocabulary, ink) for ink in inks])
        return standardise(
            self.calibration, raw, len(references), np.array([ink.from_cheque for ink in inks]), one_sitting=1
        )

    def passed(self, references, *groups, method=METHOD):
        """The share of each group that matches."""
        matches = self.scores(references, [ink for group in groups for ink in group], method) > self.threshold
        return [part.mean() for part in np.split(matches, np.cumsum([len(group) for group in groups[:-1]]))]


@pytest.fixture(scope="module")
def bank():
    return Bank()


def ink_of(pixels):
    return find_signatures(pixels, layout="crop").signatures[0].ink


def on_cheques(inks):
    return [rescan(ink, 99) for ink in inks]


@pytest.mark.parametrize("scanned", [list, on_cheques])
@pytest.mark.parametrize("references", [1, 5])
def test_genuine_signatures_pass_strangers_do_not_and_imitations_lie_between(bank, references, scanned):
    scores = []
    for writer in NEWCOMERS:
        own = sample_inks(writer, references + 4)
        imitations = [ink_of(draw_signature(writer, take, forged=True)) for take in range(4)]
        others = [sample_inks(writer + 10 * step, 1)[0] for step in range(1, 5)]
        scores.append(bank.scores(own[:references], scanned(own[references:] + imitations + others)))
    genuine, imitations, others = np.split(np.array(scores), 3, axis=1)
    assert np.mean(genuine > bank.threshold) >= 0.85
    assert np.mean(genuine[:, None] > imitations[..., None]) > (0.8 if references == 1 else 0.9)
    assert np.sum(others > bank.threshold) <= (1 if references == 1 else 0)


def as_jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return np.array(Image.open(file))


@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        pytest.param(
            lambda pixels: np.pad(pixels, ((7, 150), (90, 13)), constant_values=255), 0, id="canvas"
        ),
        pytest.param(lambda pixels: np.rint(pixels * 0.8).astype(np.uint8), 0.3, id="grey paper"),
        pytest.param(lambda pixels: 255 - np.rint((255 - pixels) * 0.6).astype(np.uint8), 0.3, id="pale ink"),
        pytest.param(as_jpeg, 0.3, id="JPEG"),
    ],
)
def test_how_a_crop_was_saved_does_not_move_its_score(bank, change, tolerance):
    """A genuine signature's standard deviation is 1."""
    scans = [draw_signature(NEWCOMERS[0], take) for take in range(10, 16)]
    inks = [ink_of(pixels) for pixels in (*scans, *map(change, scans))]
    before, after = bank.scores(sample_inks(NEWCOMERS[0], 5), inks).reshape(2, -1)
    assert abs(after - before).mean() <= tolerance


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda pixels: cv2.resize(pixels, None, fx=0.6, fy=0.6), id="coarser"),
        pytest.param(lambda pixels: cv2.resize(pixels, None, fx=2, fy=2), id="finer"),
        pytest.param(lambda pixels: np.where(pixels < 190, 0, 255).astype(np.uint8), id="bitonal"),
    ],
)
def test_a_crop_from_another_scanner_is_not_judged_by_its_grain(bank, change):
    references = sample_inks(NEWCOMERS[0], 5)
    inks = [ink_of(change(draw_signature(NEWCOMERS[0], take))) for take in range(10, 16)]
    scores = bank.scores(references, inks)
    assert scores.tolist() == bank.scores(references, inks, Fused(pen=0)).tolist()
    assert np.mean(scores > bank.threshold) > 0.8


def test_references_may_be_cut_from_cheques(bank):
    own, others = sample_inks(NEWCOMERS[1], 10), sample_inks(NEWCOMERS[2], 4)
    assert bank.passed(on_cheques(own[:4]), on_cheques(own[4:]), on_cheques(others), others) == [1, 0, 0]
    assert bank.passed(on_cheques(own[:4]), own[4:]) == [1]


def with_pens(writer, takes, widths):
    scans = (draw_signature(writer, take) for take in takes)
    return [ink_of(cv2.erode(scan, np.ones((n, n), np.uint8))) for scan, n in zip(scans, widths, strict=True)]


def test_the_usual_pen_speaks_for_a_crop_and_another_is_not_held_against_it(bank):
    references = sample_inks(NEWCOMERS[0], 5)
    inks = with_pens(NEWCOMERS[0], range(10, 16), [1, 1, 1, 2, 2, 2])
    gains = bank.scores(references, inks) - bank.scores(references, inks, Fused(pen=0))
    assert gains[:3].min() > 0.3 and gains.min() >= 0


def test_the_pen_has_no_say_where_the_references_are_in_several(bank):
    references, inks = with_pens(NEWCOMERS[0], range(5), [1, 3, 2, 1, 4]), sample_inks(NEWCOMERS[0], 9)[5:]
    assert bank.scores(references, inks).tolist() == bank.scores(references, inks, Fused(pen=0)).tolist()


def test_half_a_signature_does_not_pass(bank):
    scans = [draw_signature(NEWCOMERS[0], take) for take in range(10, 14)]
    halves = [ink_of(np.ascontiguousarray(pixels[:, : pixels.shape[1] // 2])) for pixels in scans]
    assert bank.passed(sample_inks(NEWCOMERS[0], 5), halves, on_cheques(halves)) == [0, 0]
    assert bank.scores(sample_inks(NEWCOMERS[0], 5), halves).max() < threshold(bank.calibration, 0.001)


def test_half_of_a_plain_signature_is_not_taken_for_the_whole(bank, shared_data):
    """These scribbles vary so much that, free of size, their halves look like them."""
    folder = shared_data / "utsig"
    with (folder / "references.csv").open() as file:
        paths = [row["path"] for row in csv.DictReader(file)][:100]
    scans = [np.array(Image.open(folder / path).convert("L")) for path in paths]
    shares = []
    for own in (scans[start : start + 10] for start in range(0, 100, 10)):
        parts = [part for pixels in own[6:] for part in np.array_split(pixels, 2, axis=1)]
        references, wholes, halves = ([ink_of(p.copy()) for p in some] for some in (own[:6], own[6:], parts))
        shares.append(bank.passed(references, on_cheques(wholes), on_cheques(halves)))
    genuine, halved = np.mean(shares, axis=0)
    assert genuine > 0.7 and halved < 0.05


def test_a_lone_writer_in_an_unfamiliar_script_does_not_match_everyone(bank, shared_data):
    folder = shared_data / "hindi"
    with (folder / "references.csv").open() as file:
        paths = [row["path"] for row in csv.DictReader(file)][:200]
    inks = [ink_of(np.array(Image.open(folder / path).convert("L"))) for path in paths]
    writers = [inks[start : start + 10] for start in range(0, 200, 10)]
    # A generated cohort's pens are never used, though this one's are.
    others, no_pen = [own[0] for own in writers[5:]], Fused(pen=0)
    genuine, forged = np.mean(
        [bank.passed(own[:1], own[1:], others, method=no_pen) for own in writers[:5]], axis=0
    )
    assert genuine > 0.7
    assert forged < 0.03


def test_the_cohort_holds_no_ones_own_signature(bank):
    own = [
        view
        for writer in range(METHOD.least_writers)
        for view in bank.specimens(sample_inks(writer, 1))[0][:1]
    ]
    shapes = shapes_of(bank.cohort["words"], own) - bank.cohort["shape_centre"]
    rivals = np.concatenate(bank.cohort["shape_rivals"]) - bank.cohort["shape_centre"]
    assert cosine_similarity(shapes, rivals).max() < 0.85


def test_a_weight_out_of_range_is_refused():
    with pytest.raises(ParaphError, match="`pen` must be a number from 0 to 10"):
        Fused(pen=-1)
