"""From a listing to stored signatures, with the items that no listing shows."""

from paraph.runtime.listing import Listing
from paraph.runtime.session import Session
from paraph.scanning.changes import find_changes
from paraph.scanning.extract import extract
from paraph.scanning.listing import Scope
from paraph.scanning.second_pages import list_second_pages
from paraph.scanning.unread import list_unread
from paraph.store.segments import Segment
from paraph.store.versions import ModelVersion


def read_items(
    session: Session, listing: Listing, scope: Scope, version: ModelVersion, refind: bool
) -> list[Segment]:
    """The jobs that are ready to be judged, in batches. `listing` gains the items that turn up."""

    def read(listed: list[Segment]) -> list[Segment]:
        return extract(session, find_changes(session, listed, version.number, refind), version, refind)

    listing.segments += list_unread(session, scope)
    batches = read(listing.segments)
    if second_pages := list_second_pages(session, listing.segments):
        listing.segments += second_pages
        batches += read(second_pages)
    return batches
