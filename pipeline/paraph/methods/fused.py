"""The default method: four opinions on a signature, weighed and summed. docs/accuracy.md says what each adds."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.features.portrait import PEN, SHAPE, learn_vocabulary, portray
from paraph.ink.signature import Ink
from paraph.methods import fused_patches
from paraph.methods.base import Method, Specimen
from paraph.methods.fused_svm import Machine, Vectors, fold_of, leading_axes
from paraph.methods.parameters import check_number
from paraph.types import Arrays, Floats

# Each table has a column for each opinion: patches, HMM, shape and pen; then the steadiness of the references.
#: A genuine signature typically gets `_TYPICAL - _SHORTFALL / sqrt(references)`.
_TYPICAL = np.array([0.305, -0.236, 1.13, 0.91, 0.08])
_SHORTFALL = np.array([0.63, 0.146, 0.93, 0.71, 0.47])
#: Scaled so that genuine signatures have a standard deviation near 1. A steady hand is held to a higher mark.
_WEIGHTS_WITH_PEN = np.array([3.7, 1.0, 0.2, 4.5, -4.4])
_WEIGHTS_WITHOUT_PEN = np.array([5.5, 2.0, 1.4, 0.0, -5.8])

_OUTLINE_LENGTH = 256
_STEADINESS_REFERENCES = 10


@dataclass(frozen=True)
class Fused(Method):
    """Each parameter multiplies the measured weight of one part, and 0 leaves that part out."""

    name: ClassVar[str] = "fused"
    rescans: ClassVar[int] = 3
    standardised: ClassVar[bool] = True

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
        return portray(vocabulary, ink)

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        shapes = [_shapes(specimens) for specimens in writers]
        cohort = self._shape_machine.gather(shapes)
        cohort |= _PEN_MACHINE.gather([_pens(specimens)[:, 1:] for specimens in writers])
        embedded = self._shape_machine.embed(cohort, np.concatenate([own[::3] for own in shapes]), fold=0)
        return cohort | {"outline_axes": leading_axes(embedded, _OUTLINE_LENGTH)[0]}

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], seat: int | None) -> Arrays:
        patches = [view["patches"] for views in specimens for view in views]
        pens = _pens(specimens)
        some = specimens[:_STEADINESS_REFERENCES]
        steadiness = 0.0
        if len(some) > 1:
            steadiness = fused_patches.steadiness(*([views[i]["patches"] for views in some] for i in (0, 1)))
        return {
            "prototypes": fused_patches.prototypes_of(patches, len(specimens)),
            **fused_patches.train_hmm(patches),
            **self._shape_machine.train(cohort, _shapes(specimens), seat),
            **_PEN_MACHINE.train(cohort, pens[:, 1:], seat),
            "scans": np.unique(pens[:, 0]),
            "facts": np.array([fold_of(seat), len(specimens), steadiness]),
        }

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        _, references, steadiness = model["facts"]
        opinions = np.column_stack([self.opinions(cohort, model, features), [steadiness] * len(features)])
        surprises = opinions - (_TYPICAL - _SHORTFALL / math.sqrt(references))
        # Few references say little about how a writer's pen and hand vary.
        trust = [1, 1, 1, references / (references + 1), (references - 1) / (references + 1.5)]
        chosen = np.array([self.patches, self.hmm, self.shape, self.pen, self.patches])
        with_pen = np.isfinite(opinions[:, 3:4]) & (self.pen > 0)
        weights = np.where(with_pen, _WEIGHTS_WITH_PEN, _WEIGHTS_WITHOUT_PEN / (1 + 0.2 / references**2))
        scores: Floats = np.nansum(surprises * weights * trust * chosen, axis=1)
        return scores

    def opinions(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        """(n, 4): patches, HMM, shape and pen. NaN where a machine has nothing to say."""
        fold = int(model["facts"][0])
        prototypes, shape, pen = (model[name].astype(np.float32) for name in ("prototypes", "shape", "pen"))
        emissions = model["emissions"].astype(np.float64)
        opinions = np.full((len(features), 4), math.nan)
        # One at a time: a matrix product rounds differently with the size of the batch.
        for row, one in zip(opinions, features, strict=True):
            row[0] = fused_patches.likeness(prototypes, one["patches"])
            row[1] = fused_patches.fluency(model["jumps"], emissions, one["patches"])
            if len(shape):
                row[2] = self._shape_machine.decide(cohort, shape, one["shape"], fold)
            if len(pen) and len(one["pen"]) and one["pen"][0] in model["scans"]:
                row[3] = _PEN_MACHINE.decide(cohort, pen, one["pen"][1:], fold)
        return opinions

    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        embedded = self._shape_machine.embed(cohort, features["shape"][None], fold=0)[0]
        outline: Floats = cohort["outline_axes"] @ embedded + np.float32(1e-9)
        return outline / np.linalg.norm(outline)

    @property
    def _shape_machine(self) -> Machine:
        return Machine("shape", SHAPE, {"residuals": 1.0, "bends": 0.5, "radon": 0.05 * self.radon})


_PEN_MACHINE = Machine("pen", PEN, {"patterns": 1.0, "covariances": 1.0})


def _shapes(specimens: Sequence[Specimen]) -> Vectors:
    return np.array([view["shape"] for views in specimens for view in views])


def _pens(specimens: Sequence[Specimen]) -> Vectors:
    """Of the references that were not cut from cheques."""
    pens = [views[0]["pen"] for views in specimens if len(views[0]["pen"])]
    return np.array(pens, np.int8).reshape(len(pens), 1 + sum(PEN.values()))
