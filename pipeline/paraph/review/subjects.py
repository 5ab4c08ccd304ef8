"""What a line of a feedback file decides on: which image, and whose signature that shows."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from paraph.checks.case import Judgement
from paraph.review.feedback_file import DecisionLine
from paraph.store.columns import to_rows, with_columns
from paraph.store.keys import item_key, spans
from paraph.store.rows import latest, oldest_first
from paraph.store.segments import rows_in
from paraph.store.store import Store
from paraph.store.tables import REFERENCES, VERDICTS, Decision, VerdictRow
from paraph.store.versions import Settings
from paraph.verdicts import FORGED, GENUINE, ON_THE_HAND, Verdict
from paraph.workspace.items import images_of
from paraph.workspace.mandates import Mandates, first_name_on

_ROWS_AT_ONCE = 1_000_000
#: A few hundred items lie in every segment, and whole verdicts would take several times as long to read.
_NEEDED = (
    *("item", "writer", "account", "routing", "claim", "fingerprint", "scan", "image", "erased"),
    *("verdict", "signatory", "score", "others", "signatories"),
)


class Subject(NamedTuple):
    image: str
    #: Whose signature it shows, and why it cannot become their reference.
    writer: str | None = None
    doubt: str = ""


class Subjects:
    """The stored items and references that some lines name."""

    def __init__(
        self, store: Store, lines: Sequence[DecisionLine], said: Mapping[str, list[Decision]]
    ) -> None:
        items = {line.item for line in lines}
        stored = store.read(VERDICTS, set(map(item_key, items)), columns=[*_NEEDED, *VERDICTS.order])
        stored = with_columns(VerdictRow, oldest_first(VERDICTS, stored), source="", extra={})
        rows = to_rows(VerdictRow, stored)
        self._rows = {row.item_id: row for row in rows}
        #: Each item's images with the time at which they were first scanned. The present one is last.
        self._images: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row, image in zip(rows, images_of(store, rows), strict=True):
            if not row.erased:
                self._images[row.item_id].append((row.scan, image))
        for item in self._rows.keys() - self._images.keys():  # removed, so only earlier decisions know
            self._images[item] = [("", one.image) for one in said.get(item, ()) if one.image] or [("", "")]
        self._enrolled = _enrolled(store, items - self._rows.keys())
        self._rule = Settings.of(store.snapshot).accounts
        signed = {line.item for line in lines if line.decision in ON_THE_HAND} & self._rows.keys()
        self._mandates = Mandates(store, self._rule, (self._rows[item].item for item in signed))

    def of(self, line: DecisionLine, time: str) -> Subject:
        """Raises `LookupError` if the line names nothing, or several things."""
        if not (row := self._rows.get(line.item)):
            return _reference(line, self._enrolled[line.item])
        shown = self._images[line.item]
        if line.decision == FORGED:  # it is meant for an image, even if the item has lost it since
            shown = [one for one in shown if one[1]] or shown
        image = next((image for scan, image in reversed(shown) if scan <= time), shown[0][1])
        if line.decision not in ON_THE_HAND:
            return Subject(image)
        if image != shown[-1][1]:
            return Subject(image, None, "its image has changed since the decision")
        if row.judgement.verdict == Verdict.UNKNOWN_WRITER and line.decision == GENUINE:
            return Subject(image, *self._first_signer(line, row))
        return Subject(image, *_signer(line, row.judgement, self._mandates.claim(row.item).signatories))

    def _first_signer(self, line: DecisionLine, row: VerdictRow) -> tuple[str | None, str]:
        """Of an item that had nobody to be compared with. It may start an account, but join none."""
        item, signatories = row.item, self._mandates.claim(row.item).signatories
        if row.judgement.others:
            return None, "it shows several signatures"
        if signatories:  # they were enrolled since, or have lost their references
            writer = line.writer or next(iter(signatories))
            is_named = writer in signatories and (line.writer or len(signatories) == 1)
            if is_named and signatories[writer].mandates:
                return writer, ""
            return None, "no `writer` column names one of its signatories"
        if self._mandates.was_ever_enrolled(item):
            rule = "only `enrol` or `accounts` gives a mandate"
            return None, f"its writer or account was enrolled before, and {rule}"
        if not (item.writer or self._rule.key(item.account or "")):
            return None, "it names no writer and no account"
        return item.writer or line.writer or first_name_on(item, self._rule), ""


def _signer(line: DecisionLine, judgement: Judgement, signatories: Collection[str]) -> tuple[str | None, str]:
    """Whose signature the item shows, or why that is not known."""
    if judgement.deciding.score is None:
        return None, "it has no scored signature"
    if line.writer and line.writer not in signatories:
        return None, f"{line.writer} is not its signatory"
    if not line.writer and judgement.leaves_signer_open:
        return None, "no `writer` column says which signatory signed"
    return line.writer or judgement.deciding.signatory, ""


def _enrolled(store: Store, items: Collection[str]) -> dict[str, set[Subject]]:
    """The references that have these identifiers. They are keyed by writer, so all must be looked through."""
    found = defaultdict(set)
    for span in spans(rows_in(store.segments(REFERENCES)), _ROWS_AT_ONCE) if items else ():
        columns = ["image", *REFERENCES.identity, *REFERENCES.order]
        rows = latest(REFERENCES, store.read(REFERENCES, span, columns=columns))
        for row in rows.filter(pc.field("item").isin(list(items)) & (pc.field("image") != "")).to_pylist():
            found[row["item"]].add(Subject(row["image"], row["writer"]))
    return found


def _reference(line: DecisionLine, enrolled: Collection[Subject]) -> Subject:
    meant = sorted(one for one in enrolled if line.writer in ("", one.writer))
    if not meant:
        raise LookupError(f"no stored item or reference is called {line.item}")
    if meant[0].image != meant[-1].image:
        raise LookupError(f"several writers have a reference {line.item}. Say whose in a `writer` column")
    return meant[0]
