"""Each verb's result in a few lines for a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from paraph.cli.output_evaluation import evaluation_lines
from paraph.cli.output_review import evidence_lines, feedback_lines, history_lines

if TYPE_CHECKING:
    from paraph.calibrating.verbs import Calibration
    from paraph.enrolment.accounts import Accounts
    from paraph.enrolment.verbs import Enrolment
    from paraph.maintenance.status import Status
    from paraph.maintenance.verbs import Compaction, Removal, Repair
    from paraph.maintenance.writers import Writers
    from paraph.reports.summary import Summary
    from paraph.review.stamps import Stamps
    from paraph.scanning.one_image import Identification
    from paraph.store.versions import ModelVersion
    from paraph.verdicts import Result
    from paraph.workflows.demo import Demo

_RECENT_RUNS, _MOST_LISTED = 10, 50


def show(result: object, as_json: bool) -> None:
    if as_json:
        from paraph.reports import summary

        click.echo(summary.as_json(result), nl=False)
        return
    from paraph.logs import printable

    for one in result if isinstance(result, list) else [result]:
        for line in _FORMATTERS[type(one).__name__](one):
            click.echo(printable(line))


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"


def _summary(summary: Summary) -> Iterator[str]:
    earlier = f", of which {summary.earlier:,} were reported earlier" if summary.earlier else ""
    yield f"Items: {summary.found:,}{earlier}"
    yield f"Verdicts: {_counts(summary.verdicts)}"
    if summary.passed_over:
        yield f"Passed over: {_counts(summary.passed_over)}"
    if summary.changes:
        yield f"Changed: {_counts({f'{c.before} to {c.after}': c.items for c in summary.changes})}"
    amount = f", for {summary.referred.amount:,}" if summary.referred.amount else ""
    yield f"Referred: {summary.referred.items:,}{amount}"
    if summary.budget_for_capacity:
        yield f"A capacity of {summary.capacity:,} allows a budget of {summary.budget_for_capacity:g}%."
    elif summary.capacity:
        yield f"A capacity of {summary.capacity:,} is too small at any budget."
    if summary.on_no_page:
        again = f"paraph report WORKSPACE --run {summary.run} --shares N"
        yield f"The last {summary.on_no_page:,} by rank are on no page. `{again}` draws them all."
    yield f"Report: {summary.report}"


def _enrolment(enrolment: Enrolment) -> Iterator[str]:
    yield f"References: {_counts(enrolment.references)}"
    if enrolment.passed_over:
        yield f"Passed over: {_counts(enrolment.passed_over)}"
    yield f"Writers: {enrolment.writers:,} enrolled, {enrolment.trained:,} trained now"
    yield f"Model version: {enrolment.model_version} ({enrolment.method}{', refitted' * enrolment.refitted})"
    yield f"Report: {enrolment.report}"


def _accounts(accounts: Accounts) -> Iterator[str]:
    yield f"Accounts: {accounts.changed:,} changed, of which {accounts.closed:,} closed"
    if unknown := accounts.unknown:
        yield f"Not enrolled: {', '.join(unknown[:_MOST_LISTED])}{_and_more(len(unknown))}"


def _writers(listed: Writers) -> Iterator[str]:
    yield f"Writers: {_counts(Counter(one.protection for one in listed.writers))}"
    yield f"{'Protection':<12}{'References':>10}{'Agreement':>11}  {'Newest':<12}Writer (accounts)"
    for one in listed.writers[:_MOST_LISTED]:
        agreement, accounts = (
            "" if one.agreement is None else f"{one.agreement}%",
            one.accounts and f" ({one.accounts})",
        )
        figures = f"{one.references:>10}{agreement:>11}  {one.newest or ''!s:<12}"
        yield f"{one.protection:<12}{figures}{one.writer}{accounts}"
    if more := _and_more(len(listed.writers)):
        yield f"...{more}. --report and --json list them all."


def _and_more(count: int) -> str:
    return f" and {count - _MOST_LISTED:,} more" if count > _MOST_LISTED else ""


def _demo(demo: Demo) -> Iterator[str]:
    yield f"Enrolled {demo.writers} synthetic writers and scanned {demo.summary.found} synthetic cheques."
    yield ""
    for kind, verdicts in sorted(demo.verdicts.items(), key=lambda pair: -sum(pair[1].values())):
        yield f"  {kind:<28}{_counts(verdicts)}"
    yield ""
    yield f"Report: {demo.summary.report}/index.html"


def _result(result: Result) -> Iterator[str]:
    score = "" if result.score is None else f" (score {result.score:.2f}, threshold {result.threshold:.2f})"
    yield f"{result.verdict}{score}"
    yield result.detail


def _identification(found: Identification) -> Iterator[str]:
    yield f"{found.writer or 'nobody'}: {found.detail}"
    for rank, candidate in enumerate(found.candidates, 1):
        yield f"{rank:>3}. {candidate.score:>7.2f}  {candidate.writer}"


def _calibration(done: Calibration) -> Iterator[str]:
    forged = "" if done.forged is None else f", of which about {done.forged:g}% score as forgeries do"
    yield f"Items: {done.items:,}{forged}"
    if not done.warnings:
        for before, band in zip(done.bands_before, done.bands, strict=True):
            yield f"Threshold for {band.budget:g}%: {band.threshold:.2f} (it was {before.threshold:.2f})"
        yield f"Writers with a mark of their own: {done.writers:,}"
    yield f"Model version: {done.model_version}{' (unchanged)' if done.warnings else ' (new)'}"


def _version(version: ModelVersion) -> Iterator[str]:
    yield f"Model version {version.number}: {version.method}, {version.writers:,} writers"


def _status(status: Status) -> Iterator[str]:
    yield f"Workspace: {status.workspace} (format {status.format}, {status.commits:,} commits)"
    if status.settings:
        budget = ", ".join(
            f"{percentage:g}% from {amount}" for amount, percentage in status.settings.budget.items()
        )
        yield f"Method: {status.settings.method}, with a budget of {budget}"
    yield f"Writers: {status.writers:,} in model version {status.model_version}"
    if not status.damage:
        yield f"Items: {status.items:,} ({_counts(status.verdicts)})"
    if status.items_to_refind or status.references_to_refind:
        older = f"{status.items_to_refind:,} items and {status.references_to_refind:,} references"
        yield f"An older finder saw {older}. `--refind` of `enrol` and `scan` reads them again."
    yield "Tables:"
    for name, size in status.tables.items():
        yield f"  {name:<11}{size.rows:>13,} rows{size.segments:>9,} segments{size.bytes / 1e6:>12,.1f} MB"
    yield f"Runs: {len(status.runs):,}, most recently"
    for run in status.runs[-_RECENT_RUNS:]:
        yield f"  {run.name:<33}{run.state:<13}{run.report or ''}"
    if status.damage is not None:
        yield from status.damage or ["Every file matches its checksum."]


def _removal(removal: Removal) -> Iterator[str]:
    erased = "Would erase" if removal.dry_run else "Erased"
    yield f"{erased} {removal.items:,} items and {removal.references:,} references."
    if removal.writers:
        yield f"{erased} the writers {', '.join(removal.writers)}."
    if removal.model_versions:
        numbers = ", ".join(map(str, removal.model_versions))
        yield f"{erased} the model versions whose cohort holds the writer ({numbers})."
    if removal.evaluations:
        yield f"{erased} the signatures that {removal.evaluations:,} evaluations kept for their next run."
    if removal.reports:
        yield "These reports still show some of it, and are yours to delete:"
        yield from (f"  {report}" for report in removal.reports)
    if removal.dry_run:
        yield "This was a dry run. Add --yes to erase."


def _compaction(done: Compaction) -> Iterator[str]:
    yield f"Merged {done.segments_merged:,} segments into {done.segments_made:,}."
    yield f"Deleted {done.files_deleted:,} files of {done.bytes_freed / 1e6:,.1f} MB."


def _repair(repair: Repair) -> Iterator[str]:
    yield from repair.damage
    yield from repair.to_do or ["All was made again." if repair.damage else "No file is damaged."]


def _stamps(stamps: Stamps) -> Iterator[str]:
    yield f"Approved: {', '.join(stamps.approved) or 'none'}"
    yield "Likely stamps:" if stamps.likely else "No other account looks stamped."
    for stamp in stamps.likely:
        yield f"  {stamp.account}: {stamp.copied:,} copies among {stamp.fitting:,} items"


# By name, because importing the results' classes would import all of the API.
_FORMATTERS: dict[str, Callable[[Any], Iterator[str]]] = {
    "Accounts": _accounts,
    "Calibration": _calibration,
    "Compaction": _compaction,
    "Demo": _demo,
    "Enrolment": _enrolment,
    "Evaluation": evaluation_lines,
    "Evidence": evidence_lines,
    "Feedback": feedback_lines,
    "History": history_lines,
    "Identification": _identification,
    "Removal": _removal,
    "Repair": _repair,
    "Result": _result,
    "Stamps": _stamps,
    "Status": _status,
    "Summary": _summary,
    "Writers": _writers,
    "ModelVersion": _version,
}
