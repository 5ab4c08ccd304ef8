"""Changing mandates and closing accounts, without images."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace

from paraph.archive.accounts import routing_key, same_bank
from paraph.archive.manifests.spelling import Spelling
from paraph.enrolment.accounts_file import Change, read_changes, refuse
from paraph.enrolment.mandates import under_both_keys
from paraph.places import Place
from paraph.store.keys import account_key, writer_key
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import MANDATES, Mandate
from paraph.store.versions import Settings
from paraph.workspace.mandates import account_name
from paraph.workspace.writers import references

#: These hold for the whole account, whichever signatory's row states them.
_OF_ACCOUNT = ("two_signatures_above", "closed")


@dataclass(frozen=True)
class Accounts:
    #: How many accounts the table changed, and how many of those it closed.
    changed: int
    closed: int
    #: Those that are not enrolled. Their cheques are referred as it is.
    unknown: list[str]


def change_accounts(store: Store, place: Place, spelling: Spelling) -> tuple[Accounts, list[Segment]]:
    """Returns scratch mandates."""
    changes, rule = read_changes(place, spelling), Settings.of(store.snapshot).accounts
    before: dict[str, list[Mandate]] = defaultdict(list)
    for row in store.current(MANDATES, {account_key(rule.key(one.account) or "") for one in changes}):
        before[row.account].append(row)
    enrolled = references(store, {writer_key(one.writer) for one in changes if one.writer})
    after, faults, unknown = dict(before), [], []
    for change in changes:
        account, routing = rule.key(change.account) or "", routing_key(change.routing) or ""
        rows = [row for row in after.get(account, []) if same_bank(row.routing, routing)]
        rows = [row for row in rows if not row.implied] or rows
        if not (rows or change.writer):
            unknown.append(account_name(change.account, change.routing))
            continue
        try:
            changed = _changed(rows, replace(change, account=account, routing=routing), enrolled)
            after[account] = [row for row in after.get(account, []) if row not in rows] + changed
        except ValueError as error:
            faults.append(f"Line {change.line} {error}.")
    refuse(faults)

    new = [row for account, rows in after.items() for row in rows if row not in before[account]]
    was_closed = {row.account for rows in before.values() for row in rows if row.closed}
    result = Accounts(
        len({r.account for r in new}), len({r.account for r in new if r.closed} - was_closed), unknown
    )
    stored = [copy for row in new for copy in under_both_keys(replace(row, revision=store.snapshot.number))]
    return result, store.write(MANDATES, stored, scratch=True)


def _changed(rows: list[Mandate], change: Change, enrolled: Container[str]) -> list[Mandate]:
    """One account's mandates, present and former, after a change."""
    routings = {row.routing for row in rows} - {""}
    if not change.account:
        raise ValueError("has no account number that can be read")
    if len(routings) > 1 and not change.routing:
        raise ValueError("could mean several banks' accounts. Give the `routing`")
    is_theirs = [row.writer == change.writer if change.writer else not row.withdrawn for row in rows]
    if change.writer and not any(is_theirs):
        if "withdrawn" in change.stated:
            raise ValueError(f"removes {change.writer}, who is no signatory of that account")
        if change.writer not in enrolled:
            raise ValueError(f"names {change.writer}, who has no references")
        routing = change.routing or min(routings, default="")
        # A holder whose identifier stood for the account would be displaced by a stated signatory.
        stated = [replace(row, implied=False) for row in rows if row.implied]
        rows = [*rows, *stated, Mandate(account=change.account, routing=routing, writer=change.writer)]
        is_theirs = [row.writer == change.writer for row in rows]
    shared = {name: value for name, value in change.stated.items() if name in _OF_ACCOUNT}
    # To name a signatory on an account is to say that they may sign, unless the row is about the account.
    grants = change.writer and (change.stated.keys() - shared.keys() or not shared)
    own = ({"withdrawn": False, "lost": False, "is_found": False} if grants else {}) | change.stated
    return [replace(row, **(own if theirs else shared)) for row, theirs in zip(rows, is_theirs, strict=True)]
