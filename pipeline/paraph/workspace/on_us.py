"""Where an account's spelling leaves it open which of its digits are a cheque's serial number."""

import re
from collections.abc import Iterable, Sequence

from paraph.archive.accounts import AccountRule, routing_key, serial_in, with_serial_first
from paraph.archive.items import Item
from paraph.errors import ParaphError
from paraph.store.keys import account_key
from paraph.store.store import Store
from paraph.store.tables import MANDATES
from paraph.store.versions import Settings


def with_serials_apart(store: Store, cheques: Sequence[Item]) -> list[Item]:
    """`0111 20915353/` starts with a serial, unless the cheque has another or the whole is enrolled.

    What the user's own pattern matches is left to that.
    """
    rule = Settings.of(store.snapshot).accounts
    whole = {
        text: account_key(rule.key(text) or "")
        for text in {item.account for item in cheques}
        if text and with_serial_first(text) and not (rule.pattern and re.search(rule.pattern, text.strip()))
    }
    enrolled = {row.key for row in store.current(MANDATES, set(whole.values()))} if whole else set()
    readings = {text: with_serial_first(text) for text, key in whole.items() if key not in enrolled}

    def apart(item: Item) -> Item:
        on_us = readings.get(item.account or "")
        serial = on_us and serial_in(on_us)
        if not serial or (item.serial or "").lstrip("0") not in ("", serial.lstrip("0")):
            return item
        return item._replace(account=on_us, serial=serial)

    return list(map(apart, cheques))


def check_accounts_stay_apart(specimens: Iterable[Item], rule: AccountRule) -> None:
    """`001/765432` reads as account 1 with a serial. A branch's customers could all sign for each other."""
    first: dict[tuple[str | None, str | None], Item] = {}
    for item in specimens:
        if not rule.pattern and item.account and serial_in(item.account):
            other = first.setdefault((key := rule.key(item.account), routing_key(item.routing or "")), item)
            is_same_person = item.writer and item.writer == other.writer
            if key and not is_same_person and serial_in(item.account) != serial_in(other.account or ""):
                raise ParaphError(
                    f"{other.account} and {item.account} both read as account {key} and a serial number. "
                    "If they are two accounts, enrol with --account-pattern '(.+)'. "
                    "If not, leave the serial numbers out, or repeat them in a `serial` column."
                )
