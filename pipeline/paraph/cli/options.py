"""Options that several verbs share. Each is named as the API's keyword is."""

import datetime
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import click

from paraph.methods.registry import METHODS

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def day(name: str, help_text: str) -> Callable[[Command], Command]:
    return click.option(name, type=datetime.date.fromisoformat, metavar="YYYY-MM-DD", help=help_text)


def _four(kind: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    def corners(text: str) -> tuple[Any, ...]:
        if text.count(",") != 3:
            raise ValueError("give four numbers, with commas between them")
        return tuple(map(kind, text.split(",")))

    return corners


def by_amount(given: tuple[str, ...]) -> dict[str, str]:
    """From texts of the form `[AMOUNT=]VALUE`."""
    return {amount or "0": value for amount, _, value in (text.rpartition("=") for text in given)}


def _budget(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float] | None:
    try:
        return {amount: float(text.removesuffix("%")) for amount, text in by_amount(given).items()} or None
    except ValueError:
        raise click.BadParameter(
            "write a percentage such as 3, or an amount and one such as 5000=10"
        ) from None


def _parameters(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for name, _, text in (one.partition("=") for one in given):
        parameters[name] = text
        with suppress(ValueError):
            parameters[name] = json.loads(text)
    return parameters


def _start_logging(context: click.Context, option: click.Parameter, log_format: str) -> None:
    from paraph.logs import log_to_stderr

    log_to_stderr(log_format)


workspace = click.argument("workspace")
output = together(
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    click.option(
        "--log-format",
        type=click.Choice(["text", "json"]),
        default="text",
        envvar="PARAPH_LOG_FORMAT",
        expose_value=False,
        callback=_start_logging,
        help="How to log to standard error.",
    ),
)
cluster = together(
    click.option(
        "--workers", type=click.IntRange(1), metavar="N", help="Local worker processes. [default: one a core]"
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use this running Dask scheduler instead."),
    click.option(
        "--dashboard", metavar="HOST:PORT", help="The local cluster's dashboard. [default: 127.0.0.1:8787]"
    ),
    click.option("--performance-report", metavar="FILE.html", help="Save Dask's performance report."),
    output,
)
report_place = click.option(
    "--report", metavar="URL", help="The report's folder. [default: in the workspace]"
)
report = together(
    report_place,
    click.option(
        "--capacity", type=click.IntRange(1), metavar="N", help="How many items the team can review."
    ),
    click.option(
        "--shares", type=click.IntRange(1), metavar="N", help="Deal the queue out to so many reviewers."
    ),
    click.option("--tables-only", is_flag=True, help="Write no page."),
)
budget = click.option(
    "--budget",
    multiple=True,
    callback=_budget,
    metavar="[AMOUNT=]PERCENT",
    help="The share of genuine items that may be referred. Repeat it for bands of amounts. [default: 3]",
)
parameters = click.option(
    "--set",
    "parameters",
    multiple=True,
    callback=_parameters,
    metavar="NAME=VALUE",
    help="A parameter of the method.",
)
method = together(
    click.option("--method", type=click.Choice(list(METHODS)), help="How to compare signatures."), parameters
)
model_version = click.option("--model-version", type=int, metavar="N", help="Use these earlier models.")
dates = together(
    day("--since", "Only items of this date or later."), day("--until", "Only items of this date or earlier.")
)
writers = click.option(
    "--writer", "writers", multiple=True, metavar="ID", help="Only this writer's items. Repeatable."
)
runs = click.option(
    "--run", "runs", multiple=True, metavar="NAME", help="Only the items of this run or report. Repeatable."
)
refind = click.option("--refind", is_flag=True, help="Read again the images that an older finder saw.")
search = together(
    click.option(
        "--layout",
        type=click.Choice(["auto", "crop", "cheque"]),
        default="auto",
        help="Whether images are cropped signatures or whole cheques. [default: paraph tells which]",
    ),
    click.option(
        "--region",
        type=_four(float),
        metavar="X0,Y0,X1,Y1",
        help="Where forms are signed, as fractions of the page.",
    ),
)
one_image = together(
    click.argument("image"),
    click.option(
        "--page", type=click.IntRange(1), metavar="N", help="The page of a TIFF or PDF file. [default: 1]"
    ),
    click.option("--box", type=_four(int), metavar="X0,Y0,X1,Y1", help="Where the signature is, in pixels."),
    search,
    model_version,
)
text_file = together(
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date such as 01/02/2026."
    ),
    click.option(
        "--encoding", default="utf-8-sig", metavar="NAME", help="The CSV file's encoding. [default: UTF-8]"
    ),
)
spelling = together(
    text_file,
    click.option(
        "--decimal-mark", type=click.Choice([".", ","]), help="How to read an amount such as 1.250."
    ),
)
