"""The report of an enrolment: what became of each reference, and each account's hands."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from paraph.enrolment.overview import Tally, account_of, hand_of, summed_up
from paraph.enrolment.references import ACCEPTED, REPEATED
from paraph.enrolment.train import vetted
from paraph.places import Place
from paraph.reports.enrolment import ShownAccount, ShownHand, ShownReference, render_enrolment
from paraph.reports.queue.pictures import Drawing
from paraph.reports.tables import table_writer
from paraph.runtime.shuffle import packs
from paraph.store.columns import to_columns
from paraph.store.scratch import OFFER_RESULTS, OfferResult
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import REFERENCES, REPORTED, USED, Reported
from paraph.store.versions import ModelVersion

#: How many accounts the page shows, how many signatures of each hand, and how many that are in none.
_ACCOUNTS, _EXAMPLES, _LEFT_OUT = 200, 6, 1000
_ROWS_AT_ONCE = 4096
_INKS_AT_ONCE = 256
_COLUMNS = ["item", "source", "writer", "outcome", "detail", "origin", "account", "routing", "hand"]


def write_enrolment(
    store: Store, outcomes: list[Segment], version: ModelVersion | None, place: Place
) -> tuple[dict[str, int], list[str], list[Segment]]:
    """Write the tables and the page. Returns the count of each outcome, warnings, and the `REPORTED` keys."""
    counts, keys = Counter[str](), set[int]()
    tallies: dict[str, Tally] = defaultdict(Tally)
    with table_writer(place, "references") as add_references:
        for rows in _packs(store, outcomes, version):
            for row in rows:
                counts[row.outcome] += 1
                keys.add(row.key)
                tallies[account_of(row)].add(row)
            add_references(to_columns(OfferResult, rows).select(_COLUMNS))
    tallies.pop("", None)
    warnings = {name: tally.warnings() for name, tally in tallies.items()}
    shown = sorted(tallies, key=lambda name: (not warnings[name], name))[:_ACCOUNTS]

    examples, left_out = _examples(chain.from_iterable(_packs(store, outcomes, version)), set(shown))
    pictures = _pictures(store, [*left_out, *chain(*examples.values())])

    def show(rows: Sequence[OfferResult]) -> list[ShownReference]:
        return [
            ShownReference(
                r.item,
                r.source,
                r.writer or account_of(r),
                r.detail,
                r.picture or pictures.get((r.writer, r.item)),
            )
            for r in rows
        ]

    def hands(name: str) -> list[ShownHand]:
        return [
            ShownHand(
                None if hand[1] else hand[0], seen, tallies[name].used[hand], show(examples[name, hand])
            )
            for hand, seen in sorted(tallies[name].seen.items(), key=lambda pair: pair[0][::-1])
        ]

    accounts = [ShownAccount(name, hands(name), warnings[name]) for name in shown]
    number, unshown = version.number if version else 0, len(tallies) - len(shown)
    (place / "index.html").write(
        render_enrolment(store.run, number, counts, accounts, show(left_out), unshown).encode()
    )
    reported = store.write(REPORTED, [Reported(key=key, run=store.run) for key in keys])
    return dict(counts), summed_up(chain(*warnings.values())), reported


def _packs(
    store: Store, outcomes: list[Segment], version: ModelVersion | None
) -> Iterator[list[OfferResult]]:
    for some in list(packs(sorted(outcomes, key=lambda segment: segment.first_key), _ROWS_AT_ONCE)) or [[]]:
        yield sorted(
            vetted(store, version, store.batch(OFFER_RESULTS, *some)), key=lambda row: (row.writer, row.item)
        )


def _examples(
    rows: Iterator[OfferResult], accounts: set[str]
) -> tuple[dict[tuple[str, tuple[str, int]], list[OfferResult]], list[OfferResult]]:
    """Some signatures of each hand of these accounts, and some of the refused rows that are in no hand."""
    examples: dict[tuple[str, tuple[str, int]], list[OfferResult]] = defaultdict(list)
    left_out: list[OfferResult] = []
    for row in rows:
        if not (hand := hand_of(row)):
            left_out += [row] if len(left_out) < _LEFT_OUT and row.outcome not in ACCEPTED else []
        elif account_of(row) in accounts and (row.hand or row.outcome in (USED, REPEATED)):
            own = examples[account_of(row), hand]
            own += [row] if len(own) < _EXAMPLES else []
    return examples, left_out


def _pictures(store: Store, rows: Sequence[OfferResult]) -> dict[tuple[str, str], bytes]:
    """Of those whose ink is stored, by writer and item."""
    wanted = {(row.writer, row.item, row.content) for row in rows if row.content and not row.picture}
    stored = store.current(REFERENCES, {row.key for row in rows})
    inked = [r for r in stored if (r.writer, r.item, r.content) in wanted and r.outcome in (USED, REPEATED)]
    pictures: dict[tuple[str, str], bytes] = {}
    for start in range(0, len(inked), _INKS_AT_ONCE):
        some = inked[start : start + _INKS_AT_ONCE]
        pictures |= {
            (row.writer, row.item): Drawing(ink).picture
            for row, ink in zip(some, store.inks(some), strict=True)
        }
    return pictures
