"""The interface that every method implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from paraph.finding.signature import Ink
from paraph.types import Arrays, Floats

#: One reference's features: as it was written, then of each simulated rescan, then of any halves.
Specimen = Sequence[Arrays]


@dataclass(frozen=True)
class FeatureArray:
    """One array of a signature's features."""

    #: Each axis with its length. A stored array may have one more in front, of length 1.
    dims: Mapping[str, int]
    dtype: str
    description: str
    #: Some signatures have fewer rows than `dims` says, or none.
    ragged: bool = False


@dataclass(frozen=True)
class Method(ABC):
    """A way from ink to a score. A subclass's fields are its parameters, each a JSON value with a default.

    The steps run in the order written here. `learn` and `gather` see a bounded sample of the writers once,
    and their results are frozen, so that one writer's enrolment never moves another's scores. Every step is
    deterministic, and what it gives for one signature does not depend on the others in the call.
    """

    name: ClassVar[str]
    #: Raised when the same ink and vocabulary would give other features, a rescan's included. Features and
    #: models are then made again from stored ink.
    extractor_version: ClassVar[int] = 1
    #: Raised when the same features would give other models or scores. Models are then made again.
    scorer_version: ClassVar[int] = 1
    #: Raised when tuned numbers change. `gather` stores them, so older models keep theirs.
    weights_version: ClassVar[int] = 1
    #: The sample holds at most `most_writers`, and is filled up to `least_writers` with synthetic ones.
    most_writers: ClassVar[int] = 100
    least_writers: ClassVar[int] = 16
    #: How many simulated rescans of each reference a `Specimen` holds.
    rescans: ClassVar[int] = 0
    #: A `Specimen` ends with the left and the right half of the reference, which must not pass.
    halves: ClassVar[bool] = False
    #: Genuine signatures' raw scores are about standard normal, for any number of references. Calibration
    #: then starts from that, which matters where writers have too few references to hold any out.
    standardised: ClassVar[bool] = False
    #: The vocabulary, the cohort and the models hold only averages over many writers of anyone else's.
    anonymous: ClassVar[bool] = False
    #: A raw score above this passes, whatever the budget, and raw scores are reported as they are.
    fixed_threshold: ClassVar[float | None] = None

    def genuine(self, specimen: Specimen) -> Specimen:
        """The views that a genuine signature may be like: as it was written, and its rescans."""
        return specimen[: 1 + self.rescans]

    def with_another_pen(self, features: Arrays) -> Arrays:
        """Without what would speak for a signature only while its writer keeps to one pen."""
        return features

    def recipe(self) -> dict[str, Any]:
        """The parameters that `learn` and `extract` read. Methods with equal recipes share features."""
        return asdict(self)

    def learn(self, inks: Sequence[Ink]) -> Arrays:
        """The vocabulary that `extract` needs, such as a codebook."""
        return {}

    @abstractmethod
    def extract(self, vocabulary: Arrays, ink: Ink) -> Arrays:
        """One signature's features."""

    @abstractmethod
    def feature_arrays(self) -> dict[str, FeatureArray]:
        """What `extract` gives, by name."""

    def gather(self, writers: Sequence[Sequence[Specimen]]) -> Arrays:
        """The cohort: what `train` and `score` need to know of other people's signatures."""
        return {}

    @abstractmethod
    def train(self, cohort: Arrays, specimens: Sequence[Specimen], cohort_index: int | None) -> Arrays:
        """One writer's model. `cohort_index` is their place in what `gather` saw, if they were in it."""

    @abstractmethod
    def score(self, cohort: Arrays, model: Arrays, features: Sequence[Arrays]) -> Floats:
        """A finite raw score for each signature; higher is more like the model's writer."""

    @abstractmethod
    def outline(self, cohort: Arrays, features: Arrays) -> Floats:
        """A unit vector of at most 256 numbers. Its cosine with their mean outline shortlists writers."""
