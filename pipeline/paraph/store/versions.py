"""Model versions, and the settings that a workspace remembers."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from paraph.archive.accounts import AccountRule
from paraph.errors import ParaphError
from paraph.methods.registry import make_method
from paraph.store.log import Snapshot
from paraph.store.tables import CodeVersions
from paraph.verdicts import DEFAULT_BUDGET

if TYPE_CHECKING:  # `status` need not wait for the compiler to load
    from paraph.methods.base import Method

_NO_WRITER = "No writer is enrolled in this workspace. Run `paraph enrol`."


@dataclass(frozen=True)
class ModelVersion:
    """Every writer's model at one moment: the newest of `basis` that is no newer than `number`."""

    number: int
    method: str
    parameters: dict[str, Any]
    #: The tags of the frozen vocabulary, cohort and calibration, and of the features that they call for.
    basis: str
    recipe: str
    #: How many real writers the basis was fitted on, and how many are enrolled.
    sampled: int
    #: What made the basis. The finder is the oldest that found one of its references.
    code: CodeVersions
    writers: int = 0
    run: str = ""
    #: The version that `calibrate` made last on this basis, or 0, and the thresholds that it fitted.
    calibrated: int = 0
    thresholds: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, fact: dict[str, Any]) -> "ModelVersion":
        return replace(cls(**fact), code=CodeVersions(**fact["code"]))

    def fact(self) -> dict[str, Any]:
        return {f"version/{self.number}": asdict(self)}

    @property
    def shifts(self) -> str:
        """The tag of the writers' shifts."""
        return f"{self.basis}:{self.calibrated}"

    def make_method(self) -> "Method":
        return make_method(self.method, self.parameters)

    @property
    def is_outdated(self) -> bool:
        """Its features or models are not those of today's code. Other weights are no bar: it has its own."""
        method, code = self.make_method(), self.code
        return (code.extractor_version, code.scorer_version) != (
            method.extractor_version,
            method.scorer_version,
        )


def versions(snapshot: Snapshot) -> list[ModelVersion]:
    return sorted(
        (ModelVersion.of(fact) for fact in snapshot.all("version").values()), key=lambda v: v.number
    )


def version_in_use(snapshot: Snapshot) -> ModelVersion | None:
    """The one that scans use, unless no writer is enrolled."""
    fact = snapshot.facts.get(f"version/{snapshot.facts.get('current')}")
    return ModelVersion.of(fact) if fact else None


def version(snapshot: Snapshot, number: int | None = None) -> ModelVersion:
    """The version with this number, or the one in use."""
    if number is None:
        if in_use := version_in_use(snapshot):
            return in_use
        raise ParaphError(_NO_WRITER)
    if fact := snapshot.facts.get(f"version/{number}"):
        return ModelVersion.of(fact)
    known = ", ".join(str(known.number) for known in versions(snapshot))
    raise ParaphError(f"There is no model version {number}. This workspace has: {known}.")


@dataclass(frozen=True)
class Settings:
    method: str
    parameters: dict[str, Any] = field(default_factory=dict)
    #: Per cent of genuine items that may be referred, by the amount from which that holds.
    budget: dict[str, float] = field(default_factory=lambda: {"0": DEFAULT_BUDGET})
    account_rule: dict[str, Any] = field(default_factory=lambda: asdict(AccountRule()))

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Settings":
        if "settings" not in snapshot.facts:
            raise ParaphError(_NO_WRITER)
        return cls(**snapshot.facts["settings"])

    def make_method(self) -> "Method":
        return make_method(self.method, self.parameters)

    @property
    def accounts(self) -> AccountRule:
        return AccountRule(**self.account_rule)

    def fact(self) -> dict[str, Any]:
        return {"settings": asdict(self)}
