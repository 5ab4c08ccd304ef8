"""Workflow files: the same verbs with the same options, checked in full before the first one runs."""

import datetime
import difflib
import inspect
import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Unpack, get_type_hints

import paraph
from paraph.arguments import converted, converting
from paraph.errors import ParaphError
from paraph.options import ClusterOptions
from paraph.places import Location, Place
from paraph.runtime.cluster import connect
from paraph.workflows.daily import MOST_DAYS_MISSED, catch_up, scan_day

VERBS = (
    "enrol",
    "accounts",
    "scan",
    "rescore",
    "report",
    "feedback",
    "outcomes",
    "calibrate",
    "refit",
    "remove",
    "compact",
    "status",
    "evaluate",
)
_CLUSTER_KEYS = {"scheduler": str, "workers": int, "dashboard": str, "performance_report": str}
_PLACEHOLDER = re.compile(
    r"\$\{(?P<variable>\w+)\}|\{(?P<day>today|yesterday)(?P<days>[-+]\d+)?(?::(?P<format>[^}]*))?\}"
)


@dataclass(frozen=True)
class Step:
    verb: str
    options: dict[str, Any]
    #: For a scan whose archive is named by a date: its options on each day before, the latest first.
    earlier: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Workflow:
    cluster: ClusterOptions
    steps: list[Step]


@converting
def run(
    workflow: Location, *, today: datetime.date | None = None, **cluster: Unpack[ClusterOptions]
) -> list[Any]:
    """Run a workflow file's steps in order on one cluster, and return what each returned."""
    plan = read_workflow(workflow, today)
    given: Any = {name: value for name, value in cluster.items() if value is not None}
    # A cluster that the caller names takes the place of the file's.
    kept = {k: v for k, v in plan.cluster.items() if k != "scheduler" or "workers" not in given}
    results, failures = [], []
    with connect(kept | given) as client:
        for step in plan.steps:
            if step.earlier:
                failures += catch_up(step.options, step.earlier, client)
                results.append(scan_day(step.options, client))
            else:
                results.append(getattr(paraph, step.verb)(**step.options, client=client))
    if failures:
        raise ParaphError(f"All steps have run, but not all days are scanned. {failures[0]}")
    return results


def read_workflow(workflow: Location, today: datetime.date | None = None) -> Workflow:
    place, today = Place.of(workflow), today or datetime.date.today()
    try:
        written = tomllib.loads(place.read().decode("utf-8-sig"))
        document = _filled(written, today)
        _check_keys(document, ("workspace", "cluster", "steps"), "the file")
        cluster: Any = _checked(document.get("cluster", {}), _CLUSTER_KEYS, "[cluster]")
        steps = document.get("steps")
        if not (steps and isinstance(steps, list)):
            raise ParaphError("it has no [[steps]].")
        tonight = [_step(step, n, document.get("workspace")) for n, step in enumerate(steps, 1)]
        return Workflow(cluster, [*map(_with_earlier_days, tonight, written["steps"], repeat(today))])
    except FileNotFoundError:
        raise ParaphError(f"{place} does not exist.") from None
    except (ParaphError, tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ParaphError(f"{place}: {error}") from error


def _step(table: Any, number: int, workspace: Any) -> Step:
    verb = table.get("run") if isinstance(table, dict) else None
    if verb not in VERBS:
        raise ParaphError(f"step {number} needs `run`, one of {', '.join(VERBS)}; it has {verb!r}.")
    function: Callable[..., Any] = getattr(paraph, verb)
    hints = get_type_hints(function)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
    shared = {"workspace": workspace} if workspace and "workspace" in hints else {}
    given = shared | {key: value for key, value in table.items() if key != "run"}
    options = _checked(given, {p.name: hints[p.name] for p in parameters}, f"step {number} ({verb})")
    for parameter in parameters:
        if parameter.default is parameter.empty and parameter.name not in options:
            raise ParaphError(f"step {number} ({verb}) needs `{parameter.name}`.")
    return Step(verb, options)


def _with_earlier_days(step: Step, written: dict[str, Any], today: datetime.date) -> Step:
    if step.verb != "scan" or not any(found["day"] for found in _PLACEHOLDER.finditer(written["archive"])):
        return step
    dated = {key: written[key] for key in ("archive", "since", "until") if key in written}
    days = (today - datetime.timedelta(back) for back in range(1, MOST_DAYS_MISSED + 1))
    return replace(step, earlier=[step.options | _filled(dated, day) for day in days])


def _checked(table: Any, types: Mapping[str, Any], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ParaphError(f"{where} must be a table.")
    _check_keys(table, types, where)
    return {key: converted(f"`{key}` in {where}", value, types[key]) for key, value in table.items()}


def _check_keys(table: Mapping[str, Any], known: Collection[str], where: str) -> None:
    for key in table:
        if key not in known:
            likely = difflib.get_close_matches(key, known, 1)
            advice = f"Did you mean `{likely[0]}`?" if likely else f"Its keys are: {', '.join(known)}."
            raise ParaphError(f"{where} has no key `{key}`. {advice}")


def _filled(value: Any, today: datetime.date) -> Any:
    """`value` with `${VARIABLE}`, `{today}` and `{yesterday-7:%Y/%m/%d}` filled in wherever it holds text."""

    def fill(found: re.Match[str]) -> str:
        if name := found["variable"]:
            if not os.environ.get(name):
                raise ParaphError(f"the environment variable {name} is not set.")
            return os.environ[name]
        day = today + datetime.timedelta(int(found["days"] or 0) - (found["day"] == "yesterday"))
        return day.strftime(found["format"] or "%Y-%m-%d")

    if isinstance(value, dict):
        return {key: _filled(inner, today) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, today) for inner in value]
    if not isinstance(value, str):
        return value
    if unknown := re.search(r"\{(?!run\})[a-z][^}]*\}", _PLACEHOLDER.sub("", value)):
        raise ParaphError(f"{unknown[0]} is no placeholder. Use {{today}}, {{yesterday}} or {{run}}.")
    return _PLACEHOLDER.sub(fill, value)
