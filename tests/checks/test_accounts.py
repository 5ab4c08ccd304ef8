"""Joint accounts, mandates, copied signatures and stamps."""

import shutil

import pytest

import paraph
from helpers import LENIENT, copy_of, manifest, results, signature, verdicts


@pytest.fixture(scope="module")
def accounts(tmp_path_factory, enrolled, references, client):
    folder = tmp_path_factory.mktemp("accounts")
    mandates = [
        {"writer": "writer-01", "account": "100", "routing": "111", "two_signatures_above": 9000},
        {"writer": "writer-02", "account": "100", "routing": "111", "limit": 500},
        {"writer": "writer-02", "account": "200", "routing": "111"},
        {"writer": "writer-03", "account": "300", "valid_from": "2025-01-01", "valid_until": "2025-12-31"},
        {"writer": "writer-04", "account": "200", "routing": "222"},
    ]
    rows = [
        row | {"path": path} for row in mandates for path in sorted((references / row["writer"]).iterdir())
    ]
    workspace = shutil.copytree(enrolled, folder / "workspace")
    paraph.enrol(workspace, manifest(folder / "mandates.csv", rows), budget=LENIENT, client=client)
    return workspace


@pytest.fixture
def workspace(accounts, tmp_path):
    return shutil.copytree(accounts, tmp_path / "workspace")


def test_mandates(workspace, tmp_path, client):
    cases = {
        "holder": (1, {"account": "0100/77", "amount": 5000}, "match", "writer-01"),
        "deputy": (2, {"account": "100", "routing": "111", "amount": 500}, "match", "writer-02"),
        "over limit": (2, {"account": "100", "amount": "500.01"}, "outside-mandate", "up to 500"),
        "no amount": (2, {"account": "100"}, "outside-mandate", "no amount"),
        "two needed": (1, {"account": "100", "amount": 9001}, "outside-mandate", "two signatures"),
        "own account": (2, {"account": "200", "routing": "111", "amount": 9001}, "match", "writer-02"),
        "other bank": (1, {"account": "100", "routing": "999", "amount": 1}, "unknown-writer", "routing 999"),
        "which bank": (2, {"account": "200"}, "unknown-writer", "Several banks"),
        "in time": (3, {"account": "300", "date": "2025-12-31"}, "match", "writer-03"),
        "too late": (3, {"account": "300", "date": "2026-01-01"}, "outside-mandate", "until 2025-12-31"),
        "too early": (3, {"account": "300", "date": "2024-12-31"}, "outside-mandate", "from 2025-01-01"),
        "no date": (3, {"account": "300"}, "outside-mandate", "no date"),
        "not theirs": (4, {"writer": "writer-04", "account": "100"}, "outside-mandate", "not a signatory"),
        "smudged": (1, {"account": "1*0/5"}, "unknown-writer", "No account number"),
    }
    rows = [
        {"item": item, "path": signature(tmp_path, writer, 20 + take)} | claim
        for take, (item, (writer, claim, _, _)) in enumerate(cases.items())
    ]
    found = results(paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client))
    for item, (_, _, verdict, words) in cases.items():
        assert (found[item]["verdict"], words in found[item]["detail"]) == (verdict, True), found[item]
    assert found["deputy"]["writer"] == "writer-02"


def test_more_signatories_raise_the_bar(accounts, tmp_path):
    image = signature(tmp_path, 2, 20)
    joint, own = (paraph.verify(accounts, image, account=number, routing="111") for number in ("100", "200"))
    assert joint.writer == own.writer and joint.score < own.score


def test_enrolling_without_terms_keeps_them_and_replacing_ends_them(workspace, references, tmp_path, client):
    rows = [
        {"path": path, "writer": "writer-02", "account": "100"}
        for path in (references / "writer-02").iterdir()
    ]
    listed, image = manifest(tmp_path / "again.csv", rows), signature(tmp_path, 2, 20)
    paraph.enrol(workspace, listed, client=client)
    assert paraph.verify(workspace, image, account="100", amount=600).verdict == "outside-mandate"
    paraph.enrol(workspace, listed, replace=True, client=client)
    assert paraph.verify(workspace, image, account="100", amount=600).verdict == "match"
    assert paraph.verify(workspace, image, account="200", routing="111").verdict == "unknown-writer"


def test_copies_name_their_original(workspace, references, tmp_path, client):
    original = signature(tmp_path, 2, 20)
    reference = shutil.copy(references / "writer-02/take-00.png", tmp_path / "reference.png")
    own = {"account": "200", "routing": "111", "amount": 10}
    first = own | {"serial": "1", "date": "2025-03-01"}
    rows = [
        own | {"item": "a copy", "path": copy_of(original, 2), "serial": "2", "date": "2025-03-09"},
        first | {"item": "original", "path": original},
        first | {"item": "rescan", "path": copy_of(original, -1)},
        own | {"item": "elsewhere", "path": copy_of(original, 1), "account": "100", "date": "2025-03-05"},
        own | {"item": "of a reference", "path": copy_of(reference, 2)},
        own | {"item": "honest", "path": signature(tmp_path, 2, 21)},
        own | {"item": "honest again", "path": signature(tmp_path, 2, 21)},
    ]
    found = results(paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client))
    copied = {item: row["copy_of"] for item, row in found.items() if row["verdict"] != "match"}
    assert copied.pop("of a reference") == str(references / "writer-02/take-00.png")
    twins = {"original", "rescan", "elsewhere", "a copy"}  # they came in one scan, so all are referred
    assert copied.keys() == twins and set(copied.values()) <= twins and found["a copy"]["score"]
    assert paraph.verify(workspace, copy_of(original, 3), account="200", routing="111").verdict == "copied"


def test_the_later_arrival_is_the_copy_whatever_its_date(workspace, tmp_path, client):
    original = signature(tmp_path, 4, 20)
    for item, path, date, verdict in [
        ("original", original, "2025-03-09", "match"),
        ("copy", copy_of(original, 2), "2025-03-01", "copied"),
    ]:
        rows = [{"item": item, "path": path, "writer": "writer-04", "date": date}]
        assert verdicts(paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client)) == {
            item: verdict
        }
    assert verdicts(paraph.rescore(workspace, client=client)) == {"copy": "copied", "original": "match"}


def test_stamps_are_listed_and_exempted(workspace, tmp_path, client):
    stamp = signature(tmp_path, 4, 20)
    rows = [
        {"item": f"i{n}", "path": copy_of(stamp, n), "account": "0200", "routing": "222"} for n in range(4)
    ]
    first = verdicts(paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client))
    assert first == {f"i{n}": "copied" for n in range(4)}
    (likely,) = paraph.stamps(workspace, client=client).likely
    assert (likely.account, likely.copied, likely.fitting) == ("222:200", 4, 4)
    assert paraph.stamps(workspace, approve=["222:200"], client=client).likely == []
    assert set(verdicts(paraph.rescore(workspace, client=client)).values()) == {"match"}
    paraph.stamps(workspace, revoke=["writer-04"], client=client)
    assert verdicts(paraph.rescore(workspace, client=client)) == first
    with pytest.raises(paraph.ParaphError, match="999"):
        paraph.stamps(workspace, approve=["999"])
    with pytest.raises(paraph.ParaphError, match="several accounts"):
        paraph.stamps(workspace, approve=["200"])


def test_nothing_gets_round_the_need_for_two_signatures(workspace, tmp_path, client):
    def verdict(writer, /, **claim):
        return paraph.verify(
            workspace, signature(tmp_path, writer, 20), account="100", amount=9001, **claim
        ).verdict

    rows = [
        {"path": signature(tmp_path, 5, take), "writer": "no routing", "account": "100"} for take in range(3)
    ]
    rows += [{"path": signature(tmp_path, 6, take), "writer": "no account"} for take in range(3)]
    rows += [{"path": "gone.png", "writer": "writer-01", "account": "100"}]
    paraph.enrol(workspace, manifest(tmp_path / "more.csv", rows), replace=True, client=client)
    assert verdict(1) == verdict(5) == verdict(6, writer="no account") == "outside-mandate"
    paraph.remove(workspace, writer="writer-01", dry_run=False, client=client)
    assert verdict(5) == "outside-mandate"
