"""Stored features where there are any, and new ones from stored ink where not."""

from collections.abc import Callable, Collection, Sequence

from paraph.finding.signature import Ink
from paraph.methods.calibration import make_specimen
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import FEATURES, FeatureRow, InkRow, SignatureRow
from paraph.types import Arrays
from paraph.workspace.basis import Basis

_INKS_AT_ONCE = 256

InkSource = Callable[[Sequence[InkRow]], list[Ink]]


def features_of(
    store: Store,
    basis: Basis,
    rows: Sequence[InkRow],
    *,
    rescanned: bool = False,
    inks_of: InkSource | None = None,
) -> tuple[list[list[Arrays]], list[Segment]]:
    """Each ink's features or, if `rescanned`, its whole `Specimen`; and the segments of any new ones."""
    views = stored_features(store, basis, {(row.key, row.content) for row in rows}, rescanned)
    missing = [row for row in rows if row.content not in views]
    for start in range(0, len(missing), _INKS_AT_ONCE):
        some = missing[start : start + _INKS_AT_ONCE]
        for row, ink in zip(some, (inks_of or store.inks)(some), strict=True):
            views[row.content] = (
                make_specimen(basis.method, basis.vocabulary, ink) if rescanned else [basis.extract(ink)]
            )
    new = write_features(store, basis, [(row, views[row.content]) for row in missing])
    return [views[row.content] for row in rows], new


def stored_features(
    store: Store, basis: Basis, inks: Collection[tuple[int, str]], rescanned: bool = False
) -> dict[str, list[Arrays]]:
    """For those that are stored of the inks with these keys and contents, by content."""
    variants = range(1 + basis.method.rescans + 2 * basis.method.halves if rescanned else 1)
    columns = ["key", "content", "variant", "segment", "position"]
    rows = store.read(FEATURES, {key for key, _ in inks}, tag=basis.recipe, columns=columns)
    addresses = {
        (key, content, variant): (segment, position)
        for key, content, variant, segment, position in zip(*rows.to_pydict().values(), strict=True)
    }
    stored = [ink for ink in inks if all((*ink, variant) in addresses for variant in variants)]
    records = iter(store.records_at([addresses[*ink, variant] for ink in stored for variant in variants]))
    return {content: [next(records) for _ in variants] for _, content in stored}


def write_features(store: Store, basis: Basis, made: Sequence[tuple[InkRow, list[Arrays]]]) -> list[Segment]:
    rows = [
        FeatureRow(
            key=row.key,
            content=row.content,
            variant=variant,
            item=row.item,
            day=row.day if isinstance(row, SignatureRow) else None,  # references do not expire with old items
            finder_version=row.finder_version,
            extractor_version=basis.method.extractor_version,
        )
        for row, views in made
        for variant in range(len(views))
    ]
    return store.write(FEATURES, rows, [view for _, views in made for view in views], tag=basis.recipe)
