"""An enrolment's `index.html`: each account's hands side by side, and what was left out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from paraph.reports.rendering import render


class ShownReference(NamedTuple):
    item: str
    source: str
    #: Its writer or, without one, its account.
    owner: str
    detail: str
    #: A PNG file, or None where no signature was found.
    picture: bytes | None


class ShownHand(NamedTuple):
    #: None for a hand that is no signatory's.
    writer: str | None
    #: How many of the signatures that were read are in this hand, and how many of those are references.
    seen: int
    used: int
    examples: Sequence[ShownReference]


class ShownAccount(NamedTuple):
    #: An account, or a writer who has none.
    name: str
    hands: Sequence[ShownHand]
    warnings: Sequence[str]


def render_enrolment(
    run: str,
    model_version: int,
    counts: Mapping[str, int],
    accounts: Sequence[ShownAccount],
    left_out: Sequence[ShownReference],
    unshown: int,
) -> str:
    """One self-contained HTML file. `counts` is by outcome, and `unshown` accounts did not fit the page."""
    return render(
        "enrolment",
        scripts=("enrolment.js",),
        run=run,
        model_version=model_version,
        counts=counts,
        total=sum(counts.values()),
        doubtful=[account for account in accounts if account.warnings],
        sound=[account for account in accounts if not account.warnings],
        left_out=left_out,
        unshown=unshown,
    )
