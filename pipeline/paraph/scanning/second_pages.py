"""A listing opens no image, so a second cheque in a file becomes an item only once the first is read."""

from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.listing import write_listed
from paraph.store.columns import to_rows
from paraph.store.scratch import LISTED
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import SECOND_PAGES, ItemRow


def list_second_pages(session: Session, listed: list[Segment]) -> list[Segment]:
    """`LISTED` rows for the second fronts in the files of these items, unless the archive lists them too."""
    if not (known := session.store.segments(SECOND_PAGES)):
        return []
    parts = [part for part in align(session, LISTED.full, listed, known) if all(part.inputs)]
    if not (pages := session.segments("list-second-pages", _second_pages, parts)):
        return []
    parts = [part for part in align(session, LISTED.full, pages, listed) if part.inputs[0]]
    return session.segments("list-second-pages", _not_listed, parts)


def _second_pages(store: Store, part: Part) -> list[Segment]:
    listed = store.read(LISTED, part.span, among=part.inputs[0])
    known = store.read(SECOND_PAGES, part.span, among=part.inputs[1])["fingerprint"].combine_chunks()
    firsts = to_rows(ItemRow, listed.filter(pc.is_in(listed["fingerprint"], known)))
    # The claim holds for the whole file. What the archive says of the first cheque does not.
    unknown: dict[str, Any] = dict.fromkeys(("box", "serial", "sequence", "amount", "date"))
    seconds = [
        replace(row, item=row.item._replace(item=f"{row.item_id}#page=2", page=2, **unknown))
        for row in firsts
    ]
    return write_listed(store, seconds)


def _not_listed(store: Store, part: Part) -> list[Segment]:
    pages = store.read(LISTED, part.span, among=part.inputs[0])
    listed = store.read(LISTED, part.span, among=part.inputs[1], columns=["item"])["item"].combine_chunks()
    return store.write(LISTED, pages.filter(pc.invert(pc.is_in(pages["item"], listed))))
