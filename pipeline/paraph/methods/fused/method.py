"""The default method: four opinions on a signature, weighed and summed. See docs/accuracy.md."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.features.fused.codebook import DIMENSIONS
from paraph.features.fused.extract import (
    BOLDNESS,
    PATCHES,
    PEN,
    SHADED,
    SHAPE,
    ZOOM,
    extract_features,
    learn_vocabulary,
    learn_words,
    shapes_of,
)
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray, Method, Specimen
from paraph.methods.fused import patch_models, wholeness
from paraph.methods.fused.linear_svm import Machine, Vectors, fold_of, leading_axes
from paraph.methods.fused.weights import WEIGHTS, WEIGHTS_VERSION, Opinions, fuse
from paraph.methods.parameters import check_number
from paraph.types import Arrays, Floats, Reals

#: A crop's grain is compared if its `ZOOM` is this near the references'. From 300 to 200 dpi is 0.4.
_MOST_ZOOM = 0.3
_OUTLINE_LENGTH = 256
_STEADINESS_REFERENCES = 10
#: So many signatures share the overhead of each step, and still fit the cache.
_AT_ONCE = 16


@dataclass(frozen=True)
class Fused(Method):
    """Each parameter multiplies the measured weight of one part, and 0 leaves that part out."""

    name: ClassVar[str] = "fused"
    weights_version: ClassVar[int] = WEIGHTS_VERSION
    rescans: ClassVar[int] = 3
    halves: ClassVar[bool] = True
    standardised: ClassVar[bool] = True
    anonymous: ClassVar[bool] = True

    #: The match of each patch to the writer's prototypes.
    patches: float = 1.0
    #: The HMM, which reads the patches from left to right.
    hmm: float = 1.0
    #: The SVM on the shape of the strokes.
    shape: float = 1.0
    #: The Radon features within that SVM.
    radon: float = 1.0
    #: The SVM on the grain of the line. It only judges crops that were scanned as the references were.
    pen: float = 1.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            check_number(name, value, 0, 10)

    def recipe(self) -> dict[str, Any]:
        return {}

    def learn(self, inks: Sequence[Ink]) -> Arrays:
        return learn_vocabulary(inks)

    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        return extract_features(vocabulary, ink)

    def feature_arrays(self) -> dict[str, FeatureArray]:
        return {
            "patches": FeatureArray(
                {"patch": PATCHES, "patch_value": 3 + DIMENSIONS},
                "int8",
                f"Along the strokes: x, y, {DIMENSIONS} principal components of the shape, and rarity",
            ),
            "lines": FeatureArray(
                {"line_value": SHAPE["bends"] + SHAPE["radon"]},
                "int8",
                "Histograms of the edges' bends and the centre lines' angles, less the usual ones",
            ),
            "pen": FeatureArray(
                {"pen_value": sum(PEN.values())},
                "int8",
                "The line's grain as binary patterns and covariances, less the usual; a cheque has none",
                ragged=True,
            ),
            "gauges": FeatureArray(
                {"gauge": 3},
                "float16",
                "The logs of the pen's boldness and the scan's size, and 1 for a grey scan",
            ),
        }

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        words = learn_words([view for specimens in writers for views in specimens for view in views[:2]])
        shapes = [_shapes(words, list(map(self.genuine, specimens))) for specimens in writers]
        cohort = {"words": words, "weights": WEIGHTS} | self._shape_machine.gather(shapes)
        cohort |= _PEN_MACHINE.gather([_pens(specimens) for specimens in writers])
        embedded = self._shape_machine.embed(cohort, np.concatenate([own[::3] for own in shapes]), fold=0)
        return cohort | {"outline_axes": leading_axes(embedded, _OUTLINE_LENGTH)[0]}

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        wholes, *_, lefts, rights = zip(*specimens, strict=True)
        specimens = list(map(self.genuine, specimens))
        patches = [view["patches"] for views in specimens for view in views]
        some = specimens[:_STEADINESS_REFERENCES]
        steadiness = patch_models.steadiness(*([views[i]["patches"] for views in some] for i in (0, 1)))
        return {
            "prototypes": patch_models.prototypes_of(patches, len(specimens)),
            **patch_models.train_hmm(patches),
            **self._shape_machine.train(cohort, _shapes(cohort["words"], specimens), cohort_index),
            **_PEN_MACHINE.train(cohort, _pens(specimens), cohort_index),
            **wholeness.train(cohort["words"], wholes, lefts, rights),
            "zooms": _zooms(specimens),
            "facts": np.array(
                [fold_of(cohort_index), len(specimens), steadiness, patch_models.novelty(patches)]
            ),
        }

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        multipliers = Opinions(
            self.patches, self.hmm, self.shape, self.pen, self.patches, self.patches, 1, self.patches
        )
        references = int(model["facts"][1])
        batches = (features[start : start + _AT_ONCE] for start in range(0, len(features), _AT_ONCE))
        opinions = (self.opinions(cohort, model, batch) for batch in batches)
        scores = [fuse(cohort["weights"], some, references, multipliers) for some in opinions]
        return np.concatenate([[], *scores])

    def opinions(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Opinions:
        fold, _, steadiness, novelty = model["facts"]
        patches, gauges = (np.array([one[name] for one in features]) for name in ("patches", "gauges"))
        shapes, pens = shapes_of(cohort["words"], features), [one["pen"] for one in features]
        scanned_alike = abs(gauges[:, ZOOM] - model["zooms"][gauges[:, SHADED].astype(int)]) < _MOST_ZOOM
        # References cut from cheques have lost the detail that a crop's fine line would be held to.
        as_detailed = [len(model["pen"]) > 0 or not len(pen) for pen in pens]
        return Opinions(
            patches=patch_models.likeness(model["prototypes"], patches),
            hmm=patch_models.log_likelihood(model["jumps"], model["emissions"], patches),
            shape=self._shape_machine.decide(cohort, model["shape"], list(shapes[:, None]), int(fold)),
            pen=np.where(scanned_alike, _PEN_MACHINE.decide(cohort, model["pen"], pens, int(fold)), math.nan),
            steadiness=steadiness,
            novelty=novelty,
            boldness=np.where(as_detailed, gauges[:, BOLDNESS], math.nan),
            half=wholeness.lead_of_half(model, patches, shapes),
        )

    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        embedded = self._shape_machine.embed(cohort, shapes_of(cohort["words"], [features]), fold=0)[0]
        outline: Floats = cohort["outline_axes"] @ embedded + np.float32(1e-9)
        return outline / np.linalg.norm(outline)

    @property
    def _shape_machine(self) -> Machine:
        return Machine("shape", SHAPE, {"residuals": 1.0, "bends": 0.5, "radon": 0.05 * self.radon})


_PEN_MACHINE = Machine("pen", PEN, {"patterns": 1.0, "covariances": 1.0})


def _zooms(specimens: Sequence[Specimen]) -> Floats:
    """The usual zoom of the bitonal references and of the grey ones, or one that no crop is near."""
    gauges = [views[0]["gauges"].tolist() for views in specimens if len(views[0]["pen"])]
    by_tones = ([one[ZOOM] for one in gauges if one[SHADED] == shaded] for shaded in (0, 1))
    return np.array([np.median(zooms or [-1.0]) for zooms in by_tones])


def _shapes(words: Reals, specimens: Sequence[Specimen]) -> Vectors:
    return shapes_of(words, [view for views in specimens for view in views])


def _pens(specimens: Sequence[Specimen]) -> Vectors:
    """Of the references that were not cut from cheques."""
    return np.concatenate([views[0]["pen"] for views in specimens])
