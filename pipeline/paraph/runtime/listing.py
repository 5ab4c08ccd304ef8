"""Listing the parts of an archive side by side, into scratch segments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from paraph.archive.items import Item, Notice, PassedOver
from paraph.archive.listing import Source, list_items, share_out
from paraph.places import Place
from paraph.runtime.session import Session
from paraph.store.scratch import LISTED
from paraph.store.segments import Segment
from paraph.store.store import Store

_MOST_NOTICES = 20

#: Writes some listed items as the scratch rows that the next stage needs.
RowWriter = Callable[[Store, list[Item]], list[Segment]]
#: Why an item is left out, or None.
Filter = Callable[[Item], str | None]


@dataclass
class Listing:
    segments: list[Segment] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)

    def describe_passed_over(self) -> str:
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in self.passed_over.most_common())
        return reasons and f"Passed over: {reasons}."


def list_archive(
    session: Session,
    archive: Place,
    sources: Sequence[Source],
    write: RowWriter,
    excludes: Filter | None = None,
) -> Listing:
    groups = share_out(sources, session.threads if session.workers_see(archive) else 1)
    whole = Listing()
    for part in session.near(archive, "list-archive", _list, groups, write, excludes):
        whole.segments += part.segments
        whole.passed_over += part.passed_over
        whole.notices += part.notices
    whole.notices = list(dict.fromkeys(whole.notices))  # the parts of a manifest give the same ones
    if (untold := len(whole.notices) - _MOST_NOTICES) > 0:
        whole.notices[_MOST_NOTICES:] = [f"There are {untold:,} more warnings about the archive."]
    return whole


def _list(store: Store, sources: Sequence[Source], write: RowWriter, excludes: Filter | None) -> Listing:
    listing = Listing()

    def wanted() -> Iterator[Item]:
        for source in sources:
            for listed in list_items(source):
                if isinstance(listed, Notice):
                    listing.notices.append(listed.text)
                elif isinstance(listed, PassedOver):
                    listing.passed_over[listed.reason] += 1
                elif excludes and (reason := excludes(listed)):
                    listing.passed_over[reason] += 1
                else:
                    yield listed

    items = wanted()
    while some := list(islice(items, LISTED.full)):
        listing.segments += write(store, some)
    return listing
