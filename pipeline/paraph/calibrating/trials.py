"""Stored items, scored as if they came tomorrow."""

from collections.abc import Sequence

from paraph.methods.mixture import FORGED, GENUINE, UNDECIDED
from paraph.scanning.judge import judge
from paraph.scanning.questioned import Questioned
from paraph.scanning.score import load_questioned
from paraph.store.columns import to_columns
from paraph.store.keys import writer_key
from paraph.store.scratch import JOBS, TRIALS, Trial
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import CONFIRMED, Reference, VerdictRow
from paraph.store.versions import ModelVersion, Settings
from paraph.verdicts import ON_THE_HAND, Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.decisions import latest_decisions
from paraph.workspace.features import features_of
from paraph.workspace.writers import Enrolled, enrolled, references

#: A copy scores well whoever made it, so it counts only if it is an item that was marked forged.
TRIED = Verdict.MATCH, Verdict.MISMATCH, Verdict.COPIED
_ROWS = {None: UNDECIDED, "genuine": GENUINE, "forged": FORGED}


def try_items(store: Store, batches: list[Segment], version: ModelVersion) -> list[Segment]:
    """The items' `TRIALS` under an uncalibrated `version`, and any features that had to be made."""
    items, new_features = load_questioned(store, version, store.batch(JOBS, *batches))
    verdicts = judge(store, version, Settings.of(store.snapshot).budget, items)
    decided = latest_decisions(store, to_columns(VerdictRow, verdicts), ON_THE_HAND)
    used = references(store, {writer_key(row.judgement.deciding.signatory or "") for row in verdicts})
    trials = []
    for item, verdict in zip(items, verdicts, strict=True):
        writer, score = verdict.judgement.deciding.signatory, verdict.judgement.deciding.score
        decision, said = decided.get(verdict.item_id), verdict.judgement.verdict
        row = _ROWS[decision.decision if decision else None]
        if said not in TRIED or (said == Verdict.COPIED and row != FORGED) or writer is None or score is None:
            continue
        inks = {row.content for row in (*item.signatures, *item.pair)}
        if itself := next((one for one in used.get(writer, []) if one.content in inks), None):
            # An enrolled one was picked for being typical. Confirmed ones are much of the low end.
            if itself.origin != CONFIRMED or len(used[writer]) < 2 or item.pair:
                continue
            score -= _head_start(store, version, item, itself, used[writer])
        trials.append(Trial(key=writer_key(writer), writer=writer, score=score, decision=row))
    return new_features + store.write(TRIALS, trials)


def _head_start(
    store: Store, version: ModelVersion, item: Questioned, itself: Reference, used: Sequence[Reference]
) -> float:
    """How much better an item scores because its writer's model has learnt from it."""
    basis, writer = load_basis(store, version), enrolled(store, version, [itself.writer])[itself.writer]
    others = [one for one in used if one.content not in (itself.content, *writer.row.strays)]
    specimens, _ = features_of(store, basis, others, rescanned=True)
    without = Enrolled(
        writer.row, basis.method.train(basis.cohort, specimens, basis.writers.get(itself.writer))
    )
    index = [row.content for row in item.signatures].index(itself.content)
    seen = [item.features[index]], [item.signatures[index].from_cheque]
    return writer.scores(basis, *seen)[0] - without.scores(basis, *seen)[0]
