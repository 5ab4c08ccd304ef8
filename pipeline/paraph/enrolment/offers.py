"""The listed images, as offers for a writer or, where they name none, for an account."""

from collections.abc import Sequence

from paraph.archive.items import Item
from paraph.enrolment.admission import origin_of
from paraph.options import Search
from paraph.store.columns import with_columns
from paraph.store.scratch import OFFERS, Offer
from paraph.store.segments import Segment
from paraph.store.store import Store
from paraph.store.tables import PAID_CHEQUE
from paraph.store.versions import Settings
from paraph.workspace.items import item_rows
from paraph.workspace.mandates import Mandates, first_name_on, key_of_account
from paraph.workspace.on_us import check_accounts_stay_apart, with_serials_apart

#: The tags of the offers that are keyed by account: those without a writer, and one for each writer it names.
UNNAMED, _NAMING = "unnamed", "naming"


def write_offers(store: Store, items: list[Item], search: Search) -> list[Segment]:
    rule, as_cheques = Settings.of(store.snapshot).accounts, with_serials_apart(store, items)
    items = [
        new if origin_of(old) == PAID_CHEQUE else old for old, new in zip(items, as_cheques, strict=True)
    ]
    check_accounts_stay_apart((item for item in items if origin_of(item) != PAID_CHEQUE), rule)

    def offers(some: Sequence[Item], tag: str = "", **columns: object) -> list[Segment]:
        rows = item_rows(some, search, rule)
        keys = [key_of_account(item, rule) for item in some] if tag else rows["claim"]
        return store.write(OFFERS, with_columns(Offer, rows, key=keys, **columns), tag=tag)

    # Whoever signed a returned cheque, it may be the reference of any of its account's signatories.
    mandates = Mandates(store, rule, (item for item in items if item.returned))
    named, echoes, unnamed, naming = [], [], [], {}
    for item in items:
        has_account = bool(rule.key(item.account or ""))
        if item.returned and has_account:
            holders = sorted(mandates.ever_on_account(item))
            named.append(item._replace(writer=item.writer or next(iter(holders), first_name_on(item, rule))))
            echoes += [item._replace(writer=writer) for writer in holders if writer != named[-1].writer]
        elif has_account and not item.writer:
            unnamed.append(item)
        else:
            named.append(item)
        if has_account and item.writer:
            naming[item.writer, item.account, item.routing] = item
    return (
        offers(named)
        + offers(echoes, is_echo=True)
        + offers(unnamed, UNNAMED)
        + offers(list(naming.values()), _NAMING)
    )
