"""In `0111 20915353/`, the first group may be the cheque's serial or a part of the account."""

import re
from collections.abc import Sequence

from paraph.archive.accounts import serial_in, with_serial_first
from paraph.archive.items import Item
from paraph.store.keys import account_key
from paraph.store.store import Store
from paraph.store.tables import MANDATES
from paraph.store.versions import Settings


def with_serials_apart(store: Store, cheques: Sequence[Item]) -> list[Item]:
    """It is the serial, unless the cheque has another, the whole is enrolled, or the user's pattern fits."""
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
