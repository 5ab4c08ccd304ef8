"""The verbs that change writers' references or models."""

import datetime
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Unpack

from paraph.archive.accounts import AccountRule
from paraph.archive.listing import find_sources
from paraph.archive.manifests.spelling import Spelling
from paraph.arguments import converting
from paraph.checks.budget import Budget, by_amount
from paraph.enrolment.accounts import Accounts, change_accounts
from paraph.enrolment.grants import grant_mandates
from paraph.enrolment.histories import take_histories
from paraph.enrolment.intake import Intake, take_references
from paraph.enrolment.learning import learn
from paraph.enrolment.offers import UNNAMED, write_offers
from paraph.enrolment.report import write_enrolment
from paraph.enrolment.train import update_models
from paraph.errors import ParaphError
from paraph.methods.registry import DEFAULT_METHOD
from paraph.options import ClusterOptions, Search
from paraph.places import Location, Place
from paraph.reports.summary import as_json
from paraph.runtime.batch import reporting, session
from paraph.runtime.cluster import package_versions
from paraph.runtime.listing import list_archive
from paraph.runtime.shuffle import merge
from paraph.store.log import Log, Snapshot
from paraph.store.runs import new_run
from paraph.store.store import Store
from paraph.store.tables import MANDATES
from paraph.store.versions import ModelVersion, Settings, version

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Enrolment:
    run: str
    report: str
    method: str
    model_version: int
    #: All that are enrolled, and those that this run trained.
    writers: int
    trained: int
    #: The basis was fitted anew, so every writer's scores may have moved.
    refitted: bool
    #: The listed references, by outcome.
    references: dict[str, int]
    passed_over: dict[str, int]
    warnings: list[str]
    versions: dict[str, str]
    seconds: dict[str, float]


@converting
def enrol(
    workspace: Location,
    references: Location,
    *,
    method: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    budget: Budget | None = None,
    replace: bool = False,
    refind: bool = False,
    dispute_days: int = 90,
    account_pattern: str | None = None,
    report: Location | None = None,
    layout: str = "auto",
    region: Sequence[float] | None = None,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    encoding: str = "utf-8-sig",
    **cluster: Unpack[ClusterOptions],
) -> Enrolment:
    """Add or update writers, making the workspace if there is none.

    The workspace remembers `method`, its `parameters`, `budget` and `account_pattern`. With `replace`, the
    listed writers lose the references and mandates that are not listed. With `refind`, their references that
    an older finder found are read again.
    """
    place, source = Place.of(workspace), Place.of(references)
    if dispute_days < 0:
        raise ParaphError("The dispute window is a number of days, at least 0.")
    search = Search.of(layout, region)
    _settings(Log(place).latest(), method, parameters, budget, account_pattern)
    sources = find_sources(source, Spelling(date_order, decimal_mark, encoding))
    record = reporting(place, new_run("enrol", "models", source), report)
    intake = Intake(record.started, datetime.date.today() - datetime.timedelta(dispute_days), replace, refind)

    with session(place, record, cluster) as work:
        settings = _settings(work.store.snapshot, method, parameters, budget, account_pattern)
        kept = _settings(work.store.snapshot, None, None, None, account_pattern)
        work.run.commit(facts=kept.fact())  # the rest takes effect only if the enrolment succeeds
        listing = list_archive(work, source, sources, partial(write_offers, search=search))
        if not listing.segments:
            raise ParaphError(f"{source} holds no references. {listing.describe_passed_over()}".strip())
        offers = [segment for segment in listing.segments if not segment.tag]
        outcomes = take_references(work, offers, intake)
        if any(segment.tag == UNNAMED for segment in listing.segments):
            on_accounts = [segment for segment in listing.segments if segment.tag]
            attributed, further = take_histories(work, on_accounts, offers, intake)
            offers, outcomes = offers + attributed, outcomes + further

        def grant(trained: ModelVersion) -> None:
            listing.notices += grant_mandates(work, offers, outcomes, trained, replace)

        training = update_models(work, settings.make_method(), refound=refind, before_publishing=grant)
        work.run.commit(facts=settings.fact() if training.version and settings != kept else {})
        folder, models = Place(str(record.report)), training.version
        ((counts, doubts, reported),) = work.near(
            folder, "write-report", write_enrolment, [outcomes], models, folder
        )
        enrolment = Enrolment(
            run=record.name,
            report=folder.url,
            method=settings.method,
            model_version=models.number if models else 0,
            writers=models.writers if models else 0,
            trained=training.trained,
            refitted=training.refitted,
            references=counts,
            passed_over=dict(listing.passed_over),
            warnings=listing.notices + doubts,
            versions=package_versions(),
            seconds=work.seconds,
        )
        learn(work.run, {"client": work.client})  # from the decisions that were recorded meanwhile
        work.run.finish_report(as_json(enrolment).encode(), reported, None)
    for warning in enrolment.warnings:
        logger.warning("%s", warning)
    if not enrolment.writers:
        raise ParaphError(f"None of the references can be used. {folder / 'references.csv'} says why.")
    return enrolment


@converting
def refit(
    workspace: Location,
    *,
    method: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    budget: Budget | None = None,
    **cluster: Unpack[ClusterOptions],
) -> ModelVersion:
    """Fit vocabulary, cohort and calibration anew on today's references, and retrain every writer."""
    place = Place.of(workspace)
    _settings(Store.open(place).snapshot, method, parameters, budget, None)
    with session(place, new_run("refit", "models"), cluster) as work:
        settings = _settings(work.store.snapshot, method, parameters, budget, None)
        update_models(work, settings.make_method(), refit=True)
        work.run.commit(facts=settings.fact())
        return version(work.store.snapshot)


@converting
def accounts(
    workspace: Location,
    changes: Location,
    *,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    encoding: str = "utf-8-sig",
    **cluster: Unpack[ClusterOptions],
) -> Accounts:
    """Change mandates and close accounts as a table says. A table with a bad row changes nothing."""
    place, source, spelling = (
        Place.of(workspace),
        Place.of(changes),
        Spelling(date_order, decimal_mark, encoding),
    )
    Settings.of(Store.open(place).snapshot)
    with session(place, new_run("accounts", "models"), cluster) as work:
        ((result, mandates),) = work.near(source, "change-accounts", change_accounts, [source], spelling)
        work.run.commit(merge(work, MANDATES, mandates) if mandates else [])
    return result


def _settings(
    snapshot: Snapshot,
    method: str | None,
    parameters: Mapping[str, Any] | None,
    budget: Budget | None,
    account_pattern: str | None,
) -> Settings:
    """The workspace's settings with these changes, checked."""
    settings = Settings.of(snapshot) if "settings" in snapshot.facts else Settings(DEFAULT_METHOD)
    if method not in (None, settings.method):
        settings = replace(settings, method=method, parameters={})
    settings = replace(settings, parameters=settings.parameters | dict(parameters or {}))
    settings.make_method()
    settings = replace(settings, budget=by_amount(budget, settings.budget))
    if account_pattern is not None and (rule := AccountRule(account_pattern)) != settings.accounts:
        if snapshot.segments.holding(MANDATES.name):
            raise ParaphError(
                "Stored accounts are keyed by another pattern. Enrol into a new workspace to change it."
            )
        settings = replace(settings, account_rule=asdict(rule))
    return settings
