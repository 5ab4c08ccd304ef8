"""A scan of one day's archive. Nights are missed and files come late, so it looks at earlier days too."""

import logging
from collections.abc import Sequence
from typing import Any

import paraph
from paraph.archive.listing import state_of
from paraph.errors import ParaphError
from paraph.options import Client
from paraph.places import Place
from paraph.reports.summary import Summary
from paraph.store.deliveries import is_scanned, note_scanned
from paraph.store.runs import run_records
from paraph.store.store import Store

#: How far back missed nights are made up for, and for how many days a scanned day is watched for more.
MOST_DAYS_MISSED, _DAYS_WATCHED = 366, 7

logger = logging.getLogger(__name__)

#: The arguments of `scan`.
Options = dict[str, Any]


def catch_up(tonight: Options, earlier: Sequence[Options], client: Client) -> list[str]:
    """Scan what has come for the `earlier` days, which start with the latest. Returns the failures."""
    workspace, failures = Place.of(tonight["workspace"]), []
    for options in _due(workspace, tonight, earlier):
        archive = Place.of(options["archive"])
        try:
            if (state := state_of(archive)) and not is_scanned(workspace, archive, state):
                summary = _scan(options | _report_beside(tonight), state, client)
                logger.warning("%s had files that were not scanned yet. See %s", archive, summary.report)
        except ParaphError as error:  # it must not hold up tonight's cheques
            failures.append(f"The earlier {archive} could not be scanned: {error}")
            logger.warning("%s", failures[-1])
    return failures


def scan_day(options: Options, client: Client) -> Summary:
    return _scan(options, state_of(Place.of(options["archive"])), client)


def _scan(options: Options, state: str, client: Client) -> Summary:
    summary = paraph.scan(**options, client=client)
    note_scanned(Place.of(options["workspace"]), Place.of(options["archive"]), state)
    return summary


def _due(workspace: Place, tonight: Options, earlier: Sequence[Options]) -> list[Options]:
    """The days since the last finished scan and the watched ones, oldest first. None precedes all scans."""
    scans = [run for run in run_records(Store.open(workspace).snapshot) if run.command == "scan"]
    begun, finished = (
        {run.archive for run in scans},
        {run.archive for run in scans if run.state == "finished"},
    )
    archives = [Place.of(options["archive"]).url for options in earlier]
    known = max((days for days, archive in enumerate(archives, 1) if archive in begun), default=0)
    last = min((days for days, archive in enumerate(archives, 1) if archive in finished), default=known)
    days = earlier[: min(known, max(last, _DAYS_WATCHED))]
    distinct = {options["archive"]: options for options in reversed(days)}
    return [options for archive, options in distinct.items() if archive != tonight["archive"]]


def _report_beside(tonight: Options) -> Options:
    """People look for new referrals among tonight's reports."""
    report = tonight.get("report")
    return {"report": report if report is None or "{run}" in report else f"{report}/{{run}}"}
