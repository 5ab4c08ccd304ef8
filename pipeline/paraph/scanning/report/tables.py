"""The one task that sees all of a report's rows, a part at a time: it ranks them and writes the tables."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.items import Item
from paraph.places import Place
from paraph.reports.queue.paging import FRONT_PAGE, Paging
from paraph.reports.queue.risk import RISK_COLUMNS, ranks
from paraph.reports.summary import Load
from paraph.reports.tables import table_writer, with_extra_columns
from paraph.reports.tally import total_amount
from paraph.store.columns import to_rows, with_columns
from paraph.store.keys import number
from paraph.store.scratch import QUEUED, Queued
from paraph.store.segments import Segment, one_by_one
from paraph.store.store import Store
from paraph.store.tables import MANDATES, VERDICTS
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.decisions import latest_decisions
from paraph.workspace.mandates import account_name, claimed_as
from paraph.workspace.results import as_results, as_signature_results, with_decisions

_SAMPLE_KEYS = 3
_IS_REFERRED = pc.field("verdict") != Verdict.MATCH.value
_IN_RANK = [("rank", "ascending"), ("item", "ascending")]


@dataclass(frozen=True)
class TableOptions:
    extras: list[str]
    paging: Paging
    #: Whether there are pages, and whether matches may be on the first.
    has_pages: bool
    shows_matches: bool
    #: When the run began. An item that it saw first has no decision to look up.
    started: str


def write_results(
    store: Store, parts: list[Segment], place: Place, options: TableOptions
) -> tuple[Load, list[Segment]]:
    """Returns the load beyond the team's capacity, and the `QUEUED` rows for the pages."""
    paging = options.paging
    referred = pa.concat_tables(
        store.read(VERDICTS, among=some, columns=RISK_COLUMNS).filter(_IS_REFERRED)
        for some in one_by_one(parts)
    )
    every_rank = ranks(referred)
    beyond = referred.filter(every_rank > (paging.capacity or len(referred)))
    may_be_decided = (pc.field("scan") != options.started) | pc.field("previous_verdict").is_valid()
    queued: list[Segment] = []
    given, room = 0, paging.room_for_matches() if options.shows_matches else 0
    with table_writer(place, "results") as add_results, table_writer(place, "signatures") as add_signatures:
        for some in one_by_one(parts):
            rows = store.read(VERDICTS, among=some)
            matched = pc.equal(rows["verdict"], Verdict.MATCH.value).to_numpy()
            rank = np.zeros(len(rows), np.int64)
            rank[~matched] = every_rank[given : (given := given + int((~matched).sum()))]
            rows = rows.append_column("rank", pa.array(rank, mask=matched)).sort_by(_IN_RANK)
            rows = with_decisions(rows, latest_decisions(store, rows.filter(may_be_decided)))

            matches = min(room, int(matched.sum()))
            room -= matches
            files = _files(rows["rank"].drop_null().to_pylist(), matches, paging) if options.has_pages else []
            pages = pa.array(files + [None] * (len(rows) - len(files)), pa.string())
            rows, keys = rows.append_column("review_page", pages), list(map(number, files))
            queued += store.write(QUEUED, with_columns(Queued, rows[: len(files)], key=keys))
            add_results(with_extra_columns(as_results(rows), options.extras))
            add_signatures(as_signature_results(rows))
    return Load(len(beyond), total_amount(beyond)), queued


def _files(referred: list[int], matches: int, paging: Paging) -> list[str]:
    """The pages of the items with these ranks, and then of so many matches."""
    files = [paging.file(*paging.place(rank)) for rank in referred if rank <= paging.paged]
    return files + [FRONT_PAGE] * matches


def mostly_unknown(store: Store, parts: list[Segment]) -> str:
    """A warning with keys from both sides, by which a difference in spelling can be seen."""
    rule = Settings.of(store.snapshot).accounts
    unknown = store.read(VERDICTS, among=parts[:1]).filter(
        pc.field("verdict") == Verdict.UNKNOWN_WRITER.value
    )
    claimed = dict.fromkeys(claimed_as(item, rule) for item in to_rows(Item, unknown[:100]))
    enrolled = dict.fromkeys(
        f"writer {mandate.writer} ({account_name(mandate.account, mandate.routing)})"
        for mandate in store.batch(MANDATES, *store.segments(MANDATES)[:1])
        if not mandate.withdrawn
    )
    theirs, ours = ("; ".join(list(keys)[:_SAMPLE_KEYS]) for keys in (claimed, enrolled))
    return (
        f"Most items claim a writer who is not enrolled. They claim: {theirs}. Enrolled are: {ours}. "
        "If these should be the same, check the columns or the account pattern."
    )
