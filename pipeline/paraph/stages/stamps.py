"""Finding the accounts that probably sign with a stamp."""

from collections import Counter
from dataclasses import dataclass

from paraph.stages.select import Selection, select
from paraph.stages.session import Session
from paraph.stages.shuffle import Part, align
from paraph.store.store import Store
from paraph.store.tables import VERDICTS
from paraph.store.versions import Settings
from paraph.verdicts import Verdict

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
    fitting = Selection(verdicts=[Verdict.COPIED, Verdict.OUTSIDE_MANDATE, Verdict.MATCH])
    parts = align(session, VERDICTS.full, select(session, fitting))
    found = [stamp for some in session.map("count-copies", _count, parts) for stamp in some]
    return sorted(found, key=lambda stamp: (-stamp.copied, stamp.account))


def _count(store: Store, part: Part) -> list[LikelyStamp]:
    rule = Settings.of(store.snapshot).accounts
    rows = store.read(VERDICTS, part.span, among=part.segments, columns=["writer", "account", "verdict"])
    fitting, copied = Counter[str](), Counter[str]()
    for _, writer, account, verdict in zip(*rows.to_pydict().values(), strict=True):
        name = writer or str(rule.key(account))
        fitting[name] += 1
        copied[name] += verdict == Verdict.COPIED
    return [
        LikelyStamp(name, copies, fitting[name])
        for name, copies in copied.items()
        if copies >= max(_LEAST_COPIES, _LEAST_SHARE * fitting[name])
    ]
