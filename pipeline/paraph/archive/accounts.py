"""Makes a cheque's On-Us field and a database's account number comparable."""

import re
import unicodedata
from dataclasses import dataclass

from paraph.errors import ParaphError

_SPACERS = re.compile(r"[\s\-\u2010-\u2015\u2212]")
# `/` is the MICR on-us symbol and `*` an unreadable character. A field is dropped only where it is short
# enough to be a serial, so that numbers such as 001/7654321 never collapse into one key.
_ON_US = re.compile(r"/?(?:[\d*]{1,6}/(?=[\d*]{6,}/))?(?P<account>[\d*]+)/(?P<serial>[\d*]{0,6})/?")


@dataclass(frozen=True, slots=True)
class AccountRule:
    """By default the account is what stands before the last `/`, without blanks, dashes and leading zeros."""

    #: A regular expression whose groups, joined, are the account. Text it does not match gets the default.
    pattern: str | None = None

    def __post_init__(self) -> None:
        if self.pattern is None:
            return
        try:
            groups = re.compile(self.pattern).groups
        except re.error as error:
            raise ParaphError(
                f"--account-pattern {self.pattern} is no regular expression: {error}."
            ) from error
        if not groups:
            raise ParaphError(f"--account-pattern {self.pattern} needs parentheses around the account.")

    def key(self, text: str) -> str | None:
        """The same text for every spelling of one account. None for a blank or an unreadable digit."""
        if self.pattern and (found := re.search(self.pattern, text.strip())):
            account = _compact("".join(found.groups("")))
        else:
            account = _compact(text)
            if fields := _ON_US.fullmatch(account):
                account = fields["account"]
        return None if "*" in account else account.strip("/").lstrip("0") or None


def routing_key(text: str) -> str | None:
    """None only for a blank. An unreadable `*` stays in the key, which then equals no enrolled bank's."""
    routing = _compact(text)
    return (routing.lstrip("0") or "0") if routing else None


def trailing_serial(on_us: str) -> str | None:
    """The serial number that a personal cheque prints after its account."""
    fields = _ON_US.fullmatch(_compact(on_us))
    return fields["serial"] or None if fields else None


def _compact(text: str) -> str:
    return _SPACERS.sub("", unicodedata.normalize("NFKC", text)).upper()
