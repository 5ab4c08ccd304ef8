"""Finding the accounts that probably sign with a stamp."""

from collections import Counter
from dataclasses import dataclass

from paraph.archive.accounts import routing_key
from paraph.archive.items import Item
from paraph.runtime.session import Session
from paraph.runtime.shuffle import Part, align
from paraph.scanning.select import select
from paraph.store.scratch import JOBS
from paraph.store.store import Store
from paraph.store.tables import VERDICTS
from paraph.store.versions import Settings
from paraph.verdicts import Verdict
from paraph.workspace.mandates import Mandates
from paraph.workspace.selection import Selection

#: A counterfeiter copies a few of an account's cheques, and a stamp most of them.
_LEAST_COPIES = 3
_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class LikelyStamp:
    account: str
    copied: int
    #: All its items whose signature fits a signatory.
    fitting: int


def likely_stamps(session: Session) -> list[LikelyStamp]:
    fitting = Selection(verdicts=[Verdict.COPIED, Verdict.DUPLICATE, Verdict.OUTSIDE_MANDATE, Verdict.MATCH])
    parts = align(session, VERDICTS.full, select(session, fitting))
    found = [stamp for some in session.map("count-copies", _count, parts) for stamp in some]
    return sorted(found, key=lambda stamp: (-stamp.copied, stamp.account))


def _count(store: Store, part: Part) -> list[LikelyStamp]:
    rule = Settings.of(store.snapshot).accounts
    columns = ["writer", "account", "routing", "verdict"]
    rows = store.read(JOBS, part.span, among=part.segments, columns=columns)
    fitting, copied = Counter[str](), Counter[str]()
    claimants = {}
    for _, writer, account, routing, verdict in zip(*rows.to_pydict().values(), strict=True):
        name = writer or ":".join(filter(None, [routing_key(routing or ""), rule.key(account)]))
        claimants[name] = Item(item="", source="", writer=writer, account=account, routing=routing)
        fitting[name] += 1
        copied[name] += verdict == Verdict.COPIED
    likely = [name for name in copied if copied[name] >= max(_LEAST_COPIES, _LEAST_SHARE * fitting[name])]
    mandates = Mandates(store, rule, [claimants[name] for name in likely])
    return [
        LikelyStamp(name, copied[name], fitting[name])
        for name in likely
        if not any(one.uses_stamp for one in mandates.claim(claimants[name]).signatories.values())
    ]
