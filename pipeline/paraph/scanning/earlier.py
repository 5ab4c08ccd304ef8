"""What other documents say of each item: that it is a copy, a duplicate, or the same once more."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from paraph.archive.accounts import AccountRule
from paraph.checks.case import Case, Copy
from paraph.checks.copy import suspects
from paraph.scanning.questioned import Questioned
from paraph.store.scratch import Previous
from paraph.store.store import Store
from paraph.verdicts import Verdict
from paraph.workspace.copy_search import CopySearch, SearchResult
from paraph.workspace.decisions import forged_images
from paraph.workspace.documents import Documents, Enquiry
from paraph.workspace.mandates import Mandates
from paraph.workspace.presentations import Precedents, precedents


class Compared(NamedTuple):
    """A case with that evidence, and what its next judgement needs to know of this one."""

    case: Case
    searched: str
    horizon: int


def compare_with_earlier(
    store: Store, mandates: Mandates, rule: AccountRule, items: Sequence[Questioned], cases: Sequence[Case]
) -> Iterator[Compared]:
    enquiries = [
        Enquiry(
            page, mandates.claims_around(case.item), page.fields.account or rule.key(case.item.writer or "")
        )
        for page, case in zip((one.page(rule) for one in items), cases, strict=True)
    ]
    documents = Documents(store, set().union(*(enquiry.claims for enquiry in enquiries)))
    writers = {str(signature.signatory) for case in cases for signature in suspects(case)}
    search = CopySearch(store, documents, {writer: mandates.claims_of(writer) for writer in writers})
    relatives = documents.related(enquiries)
    forged = forged_images(store, (row.image for row in chain((one.page for one in enquiries), *relatives)))
    for one, case, enquiry, related in zip(items, cases, enquiries, relatives, strict=True):
        previous = one.job.previous if one.is_unchanged else Previous(horizon=store.snapshot.number)
        horizon, page = previous.horizon or 0, enquiry.page
        found = precedents([page, *one.signatures[1:]], related, horizon, forged)
        copy: Copy | None
        if page.image in forged:
            searched, copy = "", Copy(case.best, forged[page.image], "forged image")
        elif found.same_image:
            searched, copy = "", Copy(case.best, found.same_image, "image")
        else:
            searched, copy = _same_writing(search, one, case, found, previous)
        # A duplicate stays one when its first is removed.
        was_duplicate = previous.verdict == Verdict.DUPLICATE and str(previous.copy_of) not in documents
        duplicate_of = previous.copy_of if was_duplicate else found.duplicate_of
        case = replace(case, copy=copy, duplicate_of=duplicate_of, resend_of=found.resend_of)
        yield Compared(case, searched, horizon)


def _same_writing(
    search: CopySearch, one: Questioned, case: Case, found: Precedents, previous: Previous
) -> tuple[str, Copy | None]:
    """A digest of what was searched, and the first of the signatures that fit which has a twin."""
    sought, rows = suspects(case), {row.found: row for row in one.signatures}
    twin = previous.copy_of if previous.verdict == Verdict.COPIED else None
    last = SearchResult(previous.searched or "", twin, previous.found)
    result = search.search([(str(s.signatory), rows[s.found]) for s in sought], found, one.ink_of, last)
    copies = (Copy(s, result.copy_of) for s in sought if result.copy_of and s.found == result.found)
    return result.searched, next(copies, None)
