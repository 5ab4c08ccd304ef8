"""The default method: several opinions on a signature, weighed and summed. See docs/accuracy.md."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from paraph.features.fused.extract import (
    BOLDNESS,
    DIMENSIONS,
    PATCHES,
    PEN,
    extract_features,
    is_crop,
    learn_vocabulary,
)
from paraph.finding.signature import Ink
from paraph.methods.base import FeatureArray, Method, Specimen
from paraph.methods.fused import grain, order, prototypes, script, shapes, wholeness
from paraph.methods.fused.linear_svm import Vectors, fold_of, leading_axes
from paraph.methods.fused.shapes import shapes_of
from paraph.methods.fused.weights import WEIGHTS, WEIGHTS_VERSION, Opinions, fuse
from paraph.methods.parameters import check_number
from paraph.types import Arrays, Floats, Reals

_OUTLINE_LENGTH = 256
#: So many signatures share the overhead of each step, and still fit the cache.
_AT_ONCE = 16
#: Boldness counts between these.
_FINEST, _BOLDEST = -3.1, -1.7


@dataclass(frozen=True)
class Fused(Method):
    """Each parameter multiplies the fitted weight of one part, and 0 leaves that part out."""

    name: ClassVar[str] = "fused"
    extractor_version: ClassVar[int] = 2
    scorer_version: ClassVar[int] = 2
    weights_version: ClassVar[int] = WEIGHTS_VERSION
    rescans: ClassVar[int] = 2
    halves: ClassVar[bool] = True
    standardised: ClassVar[bool] = True
    anonymous: ClassVar[bool] = True

    #: The match of each patch to the writer's prototypes.
    patches: float = 1.0
    #: The HMM, which reads the patches from left to right.
    hmm: float = 1.0
    #: The SVM on the shape of the strokes.
    shape: float = 1.0
    #: The SVM on the grain of the line. It only speaks for crops in the references' one pen.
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

    def with_another_pen(self, features: Arrays) -> Arrays:
        return features | {"pen": features["pen"][:0]}

    def feature_arrays(self) -> dict[str, FeatureArray]:
        return {
            "patches": FeatureArray(
                {"patch": PATCHES, "patch_value": 3 + DIMENSIONS},
                "int8",
                f"Along the strokes: x, y, {DIMENSIONS} principal components of the shape, and rarity",
            ),
            "pen": FeatureArray(
                {"pen_value": sum(PEN.values())},
                "int8",
                "The line's grain as binary patterns and covariances, less the usual; a cheque has none",
                ragged=True,
            ),
            "gauges": FeatureArray(
                {"gauge": 4},
                "float16",
                "The log of the pen's boldness; for a crop, those of its width and the size, and 1 if grey",
            ),
        }

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        words = shapes.learn_words([view for own in writers for views in own for view in views[:2]])
        pooled = [self._shapes(words, own) for own in writers]
        cohort = {"words": words, "weights": WEIGHTS} | shapes.MACHINE.gather(pooled)
        written = [[views[0] for views in own] for own in writers]
        cohort |= grain.gather(written) | script.gather(written)
        embedded = shapes.MACHINE.embed(cohort, np.concatenate([own[::2] for own in pooled]), fold=0)
        return cohort | {"outline_axes": leading_axes(embedded, _OUTLINE_LENGTH)[0]}

    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        wholes, *_, lefts, rights = zip(*specimens, strict=True)
        patches = [[view["patches"] for view in self.genuine(views)] for views in specimens]
        from_cheques = np.mean([not is_crop(one) for one in wholes])
        return {
            **prototypes.train(patches),
            **order.train([view for views in patches for view in views]),
            **shapes.MACHINE.train(cohort, self._shapes(cohort["words"], specimens), cohort_index),
            **grain.train(cohort, wholes, cohort_index),
            **wholeness.train(cohort["words"], wholes, lefts, rights),
            "facts": np.array([fold_of(cohort_index), len(specimens), from_cheques]),
        }

    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        multipliers = Opinions(*[self.patches] * len(Opinions._fields))._replace(
            hmm=self.hmm, shape=self.shape, pen=self.pen
        )
        references = int(model["facts"][1])
        batches = (features[start : start + _AT_ONCE] for start in range(0, len(features), _AT_ONCE))
        opinions = (self.opinions(cohort, model, batch) for batch in batches)
        scores = [fuse(cohort["weights"], some, references, multipliers) for some in opinions]
        raw: Floats = np.concatenate([[], *scores])
        return raw - script.penalty(cohort, model["traits"][1], references)

    def opinions(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Opinions:
        (fold, references, from_cheques), (steadiness, novelty) = model["facts"], model["traits"]
        patches = np.array([one["patches"] for one in features])
        boldness = np.array([one["gauges"][BOLDNESS] for one in features], float)
        crops = np.array(list(map(is_crop, features)))
        pooled, fit = shapes_of(cohort["words"], features), prototypes.fit(model, patches)
        return Opinions(
            likeness=fit.likeness,
            blemishes=np.where(crops, math.nan, fit.blemishes),
            rarity=fit.rarity,
            hmm=order.log_likelihood(model, patches),
            shape=shapes.MACHINE.decide(cohort, model["shape"], list(pooled[:, None]), int(fold)),
            steadiness=steadiness if references > 1 else math.nan,
            novelty=novelty,
            boldness=boldness.clip(_FINEST, _BOLDEST),
            pen=grain.familiarity(cohort, model, features, int(fold)),
            detail=from_cheques * crops,
            half=wholeness.lead_of_half(model, patches, pooled),
        )

    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        embedded = shapes.MACHINE.embed(cohort, shapes_of(cohort["words"], [features]), fold=0)[0]
        outline: Floats = cohort["outline_axes"] @ embedded + np.float32(1e-9)
        return outline / np.linalg.norm(outline)

    def _shapes(self, words: Reals, specimens: Sequence[Specimen]) -> Vectors:
        return shapes_of(words, [view for views in specimens for view in self.genuine(views)])
