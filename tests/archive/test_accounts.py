import pytest

from paraph.archive.accounts import AccountRule, routing_key, serial_in, without_serial
from paraph.errors import ParaphError


@pytest.mark.parametrize(
    "text",
    [
        "20915353",
        "209 153 53/111",
        "000020915353",
        "2091-5353/",
        "/20915353/ 0111",
        "0111/20915353/",
        "20915353/1*1",
    ],
)
def test_spellings_of_one_account_share_a_key(text):
    assert AccountRule().key(text) == "20915353"


@pytest.mark.parametrize("text", ["", " / ", "2091*353/111", "0000"])
def test_no_key_is_made_up(text):
    assert AccountRule().key(text) is None


@pytest.mark.parametrize(
    "pair",
    [("001/7654321", "001/7654322"), ("SB/01/123", "SB/01/124"), ("12/345/678", "13/345/678"), ("10", "100")],
)
def test_different_accounts_stay_apart(pair):
    first, second = map(AccountRule().key, pair)
    assert first and second and first != second


def test_a_pattern_reads_another_layout_and_leaves_plain_numbers_to_the_default():
    rule = AccountRule(r"^\d{4} ([\d*-]+)/$")
    assert rule.key("1220 0123-456/") == rule.key("123456") == "123456"
    assert rule.key("1220 01*3-456/") is None


@pytest.mark.parametrize("pattern", ["(", r"\d+"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(ParaphError, match="--account-pattern"):
        AccountRule(pattern)


def test_routing_numbers():
    assert routing_key("075911713") == routing_key("75911713") == routing_key("0759-1171-3")
    assert routing_key(" ") is None
    assert routing_key("0759*1713") not in (None, routing_key("075911713"))


def test_a_canadian_routing_number_has_one_key_on_paper_and_in_files():
    assert routing_key("12345-003") == routing_key("000312345") != routing_key("012345003")


@pytest.mark.parametrize(
    ("on_us", "account", "serial"),
    [
        ("209 153 53/111", "209 153 53", "111"),
        ("/0020915353/ 0111", "0020915353", "0111"),
        ("0111/2091-5353/", "2091-5353", "0111"),
        ("20915353/", "20915353", None),
        ("A23/", "A23", None),
        ("001/7654321", "001/7654321", None),
        ("SB/01/123", "SB/01/123", None),
    ],
)
def test_an_on_us_field_is_parted_into_account_and_serial(on_us, account, serial):
    assert (without_serial(on_us), serial_in(on_us)) == (account, serial)
    assert AccountRule().key(account) == AccountRule().key(on_us)
