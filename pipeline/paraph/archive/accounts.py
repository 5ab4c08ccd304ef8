"""Makes a cheque's On-Us field and a database's account number comparable."""

import re
import unicodedata
from dataclasses import dataclass

from paraph.errors import ParaphError

_SPACERS = re.compile(r"[\s\-\u2010-\u2015\u2212]")
# `/` is the MICR on-us symbol and `*` an unreadable character. A field is dropped only where it is short
# enough to be a serial, so that numbers such as 001/7654321 never collapse into one key.
_ON_US = re.compile(r"/?(?:(?P<lead>[\d*]{1,6})/(?=[\d*]{6,}/))?(?P<account>[\d*]+)/(?P<serial>[\d*]{0,6})/?")
#: A blank may part a serial from the account, or only two groups of the account's digits.
_SERIAL_THEN_BLANK = re.compile(r"\s*(?P<serial>[\d*]{3,6})\s+(?P<account>(?:[\d*][\s-]*){6,}/)\s*")
#: Canadian cheques print branch, dash and institution. Electronic files write 0, institution and branch.
_CANADIAN_ROUTING = re.compile(r"\s*([\d*]{5})\s*[-\u2010-\u2015\u2212]\s*([\d*]{3})\s*")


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
    printed = _CANADIAN_ROUTING.fullmatch(text)
    routing = _compact(printed[2] + printed[1] if printed else text)
    return (routing.lstrip("0") or "0") if routing else None


def with_routing(account: str, routing: str | None) -> str:
    """Two keys as `ROUTING:ACCOUNT`, or the account's alone."""
    return f"{routing}:{account}" if routing else account


def same_bank(routing: str | None, other: str | None) -> bool:
    """Of two keys. A blank may be any bank. Format 1 stored a Canadian number in the order of its print."""
    if not routing or not other:
        return True
    return routing in (other, _in_printed_order(other)) or other == _in_printed_order(routing)


def _in_printed_order(routing: str) -> str:
    digits = routing.zfill(8)
    return (digits[3:] + digits[:3]).lstrip("0") if len(digits) == 8 else routing


def serial_in(on_us: str) -> str | None:
    """The serial number that a personal cheque prints after its account, or before it and a `/`."""
    fields = _ON_US.fullmatch(_compact(on_us))
    return fields["serial"] or fields["lead"] if fields else None


def without_serial(on_us: str) -> str:
    """The account as it is spelt, less the serial number and the on-us symbols around it."""
    fields = _ON_US.fullmatch(_compact(on_us))
    parts = unicodedata.normalize("NFKC", on_us).strip().removeprefix("/").split("/")
    return parts[bool(fields["lead"])].strip() if fields else on_us.strip("/ ")


def with_serial_first(on_us: str) -> str | None:
    """`0111 20915353/` as `0111/20915353/`. None if the text cannot be read as a serial and an account."""
    fields = _SERIAL_THEN_BLANK.fullmatch(on_us)
    return f"{fields['serial']}/{fields['account']}" if fields else None


def _compact(text: str) -> str:
    return _SPACERS.sub("", unicodedata.normalize("NFKC", text)).upper()
