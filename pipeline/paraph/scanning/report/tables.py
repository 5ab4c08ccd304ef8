"""The one task that sees all of a report's rows, a part at a time: it ranks them and writes the tables."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from paraph.archive.items import Item
from paraph.places import Place
from paraph.reports.queue.risk import RISK_COLUMNS, ranks
from paraph.reports.summary import Load
from paraph.reports.tables import table_writer, with_extra_columns
from paraph.reports.tally import total_amount
from paraph.store.columns import to_rows
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import MANDATES, VERDICTS, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.mandates import account_name, claimed_as
from paraph.workspace.results import as_results, as_signature_results

_SAMPLE_KEYS = 3
_IS_REFERRED = pc.field("verdict") != Verdict.MATCH.value
_IN_RANK = [("rank", "ascending"), ("item", "ascending")]


@dataclass(frozen=True)
class TableOptions:
    extras: list[str]
    capacity: int | None
    #: How many items the page shows, and whether matches may be among them.
    shown: int
    shows_matches: bool


def write_results(
    store: Store, parts: list[Segment], place: Place, options: TableOptions
) -> tuple[Load, list[tuple[VerdictRow, int | None]]]:
    """Returns the load beyond the team's capacity, and the rows for the page with their ranks."""
    referred = pa.concat_tables(
        store.read(VERDICTS, among=some, columns=RISK_COLUMNS).filter(_IS_REFERRED)
        for some in _one_by_one(parts)
    )
    every_rank = ranks(referred)
    beyond = referred.filter(every_rank > (options.capacity or len(referred)))
    top: list[pa.Table] = []
    given = 0
    with table_writer(place, "results") as add_results, table_writer(place, "signatures") as add_signatures:
        for some in _one_by_one(parts):
            rows = store.read(VERDICTS, among=some)
            matched = pc.equal(rows["verdict"], Verdict.MATCH.value).to_numpy()
            rank = np.zeros(len(rows), np.int64)
            rank[~matched] = every_rank[given : (given := given + int((~matched).sum()))]
            rows = rows.append_column("rank", pa.array(rank, mask=matched)).sort_by(_IN_RANK)
            showable = rows if options.shows_matches else rows.filter(_IS_REFERRED)
            top = [pa.concat_tables([*top, showable[: options.shown]]).sort_by(_IN_RANK)[: options.shown]]
            add_results(with_extra_columns(as_results(rows), options.extras))
            add_signatures(as_signature_results(rows))
    shown = zip(to_rows(VerdictRow, top[0]), top[0]["rank"].to_pylist(), strict=True)
    return Load(len(beyond), total_amount(beyond)), list(shown)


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


def _one_by_one(parts: list[Segment]) -> list[list[Segment]]:
    """A report without rows still has one empty part, which gives the header."""
    return [[part] for part in parts] or [[]]
