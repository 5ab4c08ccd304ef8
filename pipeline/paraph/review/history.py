"""All that a workspace knows of one item, for an auditor or a customer's complaint."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

import pyarrow.compute as pc

from paraph.arguments import converting
from paraph.checks.deadline import Deadline
from paraph.errors import ParaphError
from paraph.places import Location, Place
from paraph.store.columns import to_rows
from paraph.store.keys import item_key, writer_key
from paraph.store.rows import latest, oldest_first
from paraph.store.runs import RunRecord, run_records
from paraph.store.store import Store
from paraph.store.sweep import without_lease
from paraph.store.tables import MODELS, REFERENCES, REPORTED, USED, VERDICTS, Model, Reference, VerdictRow
from paraph.store.versions import versions
from paraph.verdicts import Outcome
from paraph.workspace.decisions import applicable_decisions, decisions_on
from paraph.workspace.outcomes import outcomes_of


@dataclass(frozen=True, kw_only=True)
class VerdictEvent:
    kind: str = "verdict"
    #: When its run began.
    time: str
    run: str
    verdict: str
    detail: str
    writer: str | None
    score: float | None
    threshold: float | None
    budget: float | None
    method: str
    model_version: int
    #: For each signatory whom a signature fits best, what their model had learnt from. None if it is erased.
    references: dict[str, list[str] | None]
    #: What the archive said then.
    source: str
    image_sha256: str | None
    account: str | None
    serial: str | None
    amount: Decimal | None
    date: datetime.date | None


@dataclass(frozen=True, kw_only=True)
class ReportEvent:
    kind: str = "report"
    time: str
    run: str
    command: str
    report: str | None


@dataclass(frozen=True, kw_only=True)
class DecisionEvent:
    kind: str = "decision"
    #: When the reviewer decided.
    time: str
    #: Empty for a note alone.
    decision: str
    reviewer: str
    note: str
    writer: str | None
    #: When the workspace took it in, and from which file.
    recorded: str
    file: str


Event = VerdictEvent | ReportEvent | DecisionEvent


@dataclass(frozen=True)
class History:
    item: str
    #: As things stand. None for an item that was removed, and for a reference that was never scanned.
    outcome: Outcome | None
    removed: bool
    #: In the order in which the workspace learnt of them.
    events: list[Event]


@converting
def history(workspace: Location, item: str) -> History:
    """Every verdict on an item, every report that held it and every decision on it."""
    return _history(Store.open(Place.of(workspace)), item)


@without_lease
def _history(store: Store, item: str) -> History:
    keys, runs = {item_key(item)}, {run.name: run for run in run_records(store.snapshot)}
    stored = store.read(VERDICTS, keys)
    verdicts = to_rows(VerdictRow, oldest_first(VERDICTS, stored.filter(~pc.field("erased"))))
    # A run's report follows its verdicts. Decisions that came in together go by their own times.
    events: list[tuple[int, Event]] = [
        *((runs[row.run].began, event) for row, event in _verdicts(store, verdicts, runs)),
        *((run.began, _report(run)) for run in _reporting(store, keys, runs)),
        *_decisions(store, item),
    ]
    if not (events or len(stored)):
        raise ParaphError(
            f"No stored item is called {item!r}. Give its `item` as in results.csv: "
            "`paraph report --serial` or `--account` finds it."
        )
    current = latest(VERDICTS, stored).filter(~pc.field("erased"))
    outcomes = to_rows(Outcome, outcomes_of(store, current, applicable_decisions(store, current), Deadline()))
    in_order = [event for _, event in sorted(events, key=lambda pair: pair[0])]
    return History(item, next(iter(outcomes), None), bool(len(stored)) and not outcomes, in_order)


def _verdicts(
    store: Store, rows: list[VerdictRow], runs: dict[str, RunRecord]
) -> Iterator[tuple[VerdictRow, VerdictEvent]]:
    learnt_from = cache(lambda writer, number: _references(store, writer, number))
    for row in rows:
        judgement, item = row.judgement, row.item
        scored = (one for one in (judgement.deciding, *judgement.others) if one.score is not None)
        yield (
            row,
            VerdictEvent(
                time=runs[row.run].started,
                run=row.run,
                verdict=judgement.verdict,
                detail=judgement.detail,
                writer=judgement.deciding.signatory or item.writer,
                score=judgement.deciding.score,
                threshold=judgement.threshold,
                budget=judgement.budget,
                method=row.method,
                model_version=row.model_version,
                references={
                    str(one.signatory): learnt_from(one.signatory, row.model_version) for one in scored
                },
                source=item.source,
                image_sha256=row.image_sha256,
                account=item.account,
                serial=item.serial,
                amount=item.amount,
                date=item.date,
            ),
        )


def _references(store: Store, writer: str, model_version: int) -> list[str] | None:
    """Superseded rows stay, so those that were in use when the model was trained can be told."""
    basis = next((one.basis for one in versions(store.snapshot) if one.number == model_version), None)
    keys = {writer_key(writer)}
    models = store.read(MODELS, keys, tag=basis or "").filter(pc.field("version") <= model_version)
    for model in to_rows(Model, latest(MODELS, models)):
        then = latest(REFERENCES, store.read(REFERENCES, keys).filter(pc.field("revision") < model.revision))
        used = (one for one in to_rows(Reference, then) if one.outcome == USED)
        return sorted(one.item for one in used if one.content not in model.strays)
    return None


def _reporting(store: Store, keys: set[int], runs: dict[str, RunRecord]) -> list[RunRecord]:
    names = store.read(REPORTED, keys, columns=["run"])["run"].unique().to_pylist()
    return [runs[name] for name in names if runs[name].state == "finished"]


def _report(run: RunRecord) -> ReportEvent:
    return ReportEvent(time=run.started, run=run.name, command=run.command, report=run.report)


def _decisions(store: Store, item: str) -> Iterator[tuple[int, DecisionEvent]]:
    for one in decisions_on(store, {item_key(item)}).get(item, ()):
        yield (
            one.revision,
            DecisionEvent(
                time=one.time,
                decision=one.decision,
                reviewer=one.reviewer,
                note=one.note,
                writer=one.writer,
                recorded=one.recorded,
                file=one.file,
            ),
        )
