"""Stored features where there are any, and new ones from stored ink where not."""

from collections.abc import Callable, Sequence

from paraph.finding.signature import Ink
from paraph.methods.calibration import make_specimen
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import FEATURES, Features, Signature, Writing
from paraph.types import Arrays
from paraph.workspace.basis import Basis

_INKS_AT_ONCE = 256

InkSource = Callable[[Sequence[Writing]], list[Ink]]


def feature_row(writing: Writing, variant: int = 0) -> Features:
    day = writing.day if isinstance(writing, Signature) else None  # references do not expire with old items
    return Features(key=writing.key, content=writing.content, variant=variant, item=writing.item, day=day)


def features_of(
    store: Store,
    basis: Basis,
    writings: Sequence[Writing],
    *,
    rescanned: bool = False,
    inks_of: InkSource | None = None,
) -> tuple[list[list[Arrays]], list[Segment]]:
    """Each writing's features, followed by its rescans' if asked, and the segments of any that were new."""
    variants = range(1 + basis.method.rescans if rescanned else 1)
    columns = ["key", "content", "variant", "segment", "position"]
    rows = store.read(FEATURES, {writing.key for writing in writings}, tag=basis.recipe, columns=columns)
    addresses = {
        (key, content, variant): (segment, position)
        for key, content, variant, segment, position in zip(*rows.to_pydict().values(), strict=True)
    }
    stored = [w for w in writings if all((w.key, w.content, variant) in addresses for variant in variants)]
    records = iter(store.records_at([addresses[w.key, w.content, v] for w in stored for v in variants]))
    views = {writing.content: [next(records) for _ in variants] for writing in stored}

    missing = [writing for writing in writings if writing.content not in views]
    for start in range(0, len(missing), _INKS_AT_ONCE):
        some = missing[start : start + _INKS_AT_ONCE]
        for writing, ink in zip(some, (inks_of or store.inks)(some), strict=True):
            views[writing.content] = (
                make_specimen(basis.method, basis.vocabulary, ink)
                if rescanned
                else [basis.method.extract(basis.vocabulary, ink)]
            )
    new = store.write(
        FEATURES,
        [feature_row(writing, variant) for writing in missing for variant in variants],
        [view for writing in missing for view in views[writing.content]],
        tag=basis.recipe,
    )
    return [views[writing.content] for writing in writings], new
