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

    def read(listed: list[Segment]) -> tuple[list[Segment], list[Segment]]:
        changes = find_changes(session, listed, version.number, refind)
        if changes.renamed:
            listing.notices.append(
                f"{changes.renamed:,} of the items have the identifier of another, stored cheque. "
                "Both are kept: the later one's identifier ends in `#cheque=` and a hash."
            )
        return changes.listed, extract(session, changes.jobs, version, refind)

    listing.segments, batches = read(listing.segments + list_unread(session, scope))
    if second_pages := list_second_pages(session, listing.segments):
        second_pages, more = read(second_pages)
        listing.segments += second_pages
        batches += more
    return batches
