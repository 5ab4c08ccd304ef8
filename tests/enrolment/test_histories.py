"""Enrolment from paid cheques and cards that name only their account, and the upkeep of such accounts."""

import datetime
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import paraph
from helpers import LENIENT, command, manifest, opened, outcomes, results, signature, table, verdicts
from paraph.store.tables import BASES, MANDATES, REFERENCES
from paraph.synthetic.cheques import draw_cheque
from paraph.synthetic.signatures import draw_signature

JOINT, SOLE = {"account": "0700", "routing": "021000021"}, {"account": "800"}
FIRST, SECOND = "21000021:700", "21000021:700/2"


def cheque(folder, hand, take, account):
    path, serial = folder / f"{hand}-{take}.png", 100 * hand + take
    Image.fromarray(draw_cheque(draw_signature(hand, take), 3, serial)[0]).save(path)
    day = datetime.date(2024, 1, 1) + datetime.timedelta(10 * take)
    return {"item": path.stem, "path": path, "serial": serial, "amount": 50, "date": day} | account


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    """Hands 11 and 12 share an account, on which a stranger's cheque was paid. Hand 13 has one alone."""
    folder = tmp_path_factory.mktemp("paid")
    signed = {11: (14, JOINT), 12: (4, JOINT), 19: (1, JOINT), 13: (4, SOLE)}
    rows = [cheque(folder, hand, take, on) for hand, (count, on) in signed.items() for take in range(count)]
    return manifest(folder / "paid.csv", rows)


@pytest.fixture(scope="module")
def first(tmp_path_factory, enrolled, paid, client):
    workspace = shutil.copytree(enrolled, tmp_path_factory.mktemp("histories") / "workspace")
    return workspace, paraph.enrol(workspace, paid, budget=LENIENT, client=client)


@pytest.fixture
def workspace(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "workspace")


@pytest.fixture
def scan(workspace, tmp_path, client):
    def results_of(*rows):
        return results(paraph.scan(workspace, manifest(tmp_path / "night.csv", rows), client=client))

    return results_of


@pytest.fixture
def change(workspace, tmp_path, client):
    return lambda *rows: paraph.accounts(workspace, manifest(tmp_path / "changes.csv", rows), client=client)


def verdict(workspace, tmp_path, hand, **fields):
    row = cheque(tmp_path, hand, 50, {})
    return paraph.verify(workspace, row["path"], **{"amount": 100, "date": "2025-06-01"} | fields)


def test_each_recurring_hand_becomes_a_signatory_with_references_from_all_year(first, scan, tmp_path):
    rows = results(first[1], "references.csv")
    used = {item: row["writer"] for item, row in rows.items() if row["outcome"] == "used"}
    assert {(item[:2], writer) for item, writer in used.items()} == {
        ("11", FIRST),
        ("12", SECOND),
        ("13", "800"),
    }
    takes = sorted(int(item[3:]) for item in used if item[:2] == "11")
    assert len(takes) == 10 and takes[0] <= 2 and takes[-1] >= 12
    assert rows["19-0"]["outcome"] == "seen once" and not first[1].warnings
    assert "4 signatures, 4 used" in Path(first[1].report, "index.html").read_text()

    found = scan(*(cheque(tmp_path, hand, 40, JOINT) for hand in (11, 12, 13, 19)))
    assert [(row["verdict"], row["writer"]) for row in found.values() if row["verdict"] != "mismatch"] in (
        [("match", FIRST), ("match", SECOND)],
        [("match", SECOND), ("match", FIRST)],
    )


def test_names_stay_when_the_same_or_later_cheques_are_enrolled(workspace, first, paid, tmp_path, client):
    again = paraph.enrol(workspace, paid, client=client)
    assert (again.trained, again.references) == (0, first[1].references)
    later = [
        cheque(tmp_path, hand, take, JOINT)
        for hand, take in ((12, 20), (12, 21), (11, 20), (13, 20), (13, 21))
    ]
    added = paraph.enrol(workspace, manifest(tmp_path / "later.csv", later), client=client)
    writers = {item: row["writer"] for item, row in results(added, "references.csv").items()}
    assert writers == {"12-20": SECOND, "12-21": SECOND, "11-20": FIRST} | dict.fromkeys(
        ("13-20", "13-21"), f"{FIRST}/3"
    )
    assert "fewer than 3 paid cheques" in added.warnings[0]
    assert {one.writer: one.references for one in paraph.writers(workspace).writers}[FIRST] == 10


def test_a_found_hand_has_no_right_on_an_account_that_the_same_list_names_a_signatory_of(
    workspace, tmp_path, client
):
    account = {"account": "900"}
    rows = [cheque(tmp_path, hand, take, account) for hand in (15, 16) for take in range(3)]
    rows.append({"item": "card", "path": signature(tmp_path, 15, 9), "writer": "holder"} | account)
    enrolment = paraph.enrol(workspace, manifest(tmp_path / "mixed.csv", rows), client=client)
    fates = {(row["writer"], row["outcome"]) for row in table(enrolment, "references.csv")}
    assert fates == {("holder", "used"), ("", "not a signatory")}
    assert "no signatory's" in enrolment.warnings[0]
    assert "Not a signatory" in Path(enrolment.report, "index.html").read_text()
    assert verdict(workspace, tmp_path, 16, **account).verdict == "mismatch"


def test_every_specimen_on_a_wide_joint_card_is_used(workspace, tmp_path, client):
    card = Image.new("L", (1500, 660), 255)
    ImageDraw.Draw(card).text((40, 25), "SPECIMEN SIGNATURES   Account 950", 0, font_size=36)
    for place, (hand, take) in enumerate([(17, 0), (17, 1), (18, 0), (18, 1)]):
        specimen = Image.fromarray(draw_signature(hand, take))
        specimen.thumbnail((500, 200))
        x, y = 80 + 730 * (place % 2), 120 + 260 * (place // 2)
        card.paste(specimen, (x, y))
        ImageDraw.Draw(card).line((x - 20, y + 205, x + 600, y + 205), 0, 2)
    card.save(tmp_path / "card.png")
    listed = manifest(tmp_path / "cards.csv", [{"path": "card.png", "account": "950", "limit": 500}])
    assert paraph.enrol(workspace, listed, client=client).references == {"used": 4}
    assert paraph.enrol(workspace, listed, client=client).trained == 0
    judged = [verdict(workspace, tmp_path, hand, account="950", amount=600) for hand in (17, 18)]
    assert {(one.verdict, one.writer) for one in judged} == {
        ("outside-mandate", "950"),
        ("outside-mandate", "950/2"),
    }


def test_a_table_changes_mandates_and_closes_accounts_and_erases_nothing(
    workspace, change, paid, tmp_path, client
):
    def judged(hand, account, **fields):
        result = verdict(workspace, tmp_path, hand, **account, **fields)
        return result.detail if result.verdict == "outside-mandate" else result.verdict

    done = change(
        JOINT | {"writer": SECOND, "limit": "80"},
        JOINT | {"two_signatures_above": "1000"},
        SOLE | {"closed": "2025-06-01"},
        {"account": "555", "closed": "yes"},
    )
    assert (done.changed, done.closed, done.unknown) == (2, 1, ["account 555"])
    assert judged(11, JOINT) == "match" and "up to 80" in judged(12, JOINT)
    assert "two signatures above 1,000" in judged(11, JOINT, amount=1001)
    assert judged(13, SOLE) == "The account was closed on 2025-06-01."
    assert judged(13, SOLE, date="2025-05-31") == "match"

    change(JOINT | {"writer": FIRST, "removed": "yes"}, JOINT | {"writer": SECOND, "limit": "clear"})
    paraph.enrol(workspace, paid, replace=True, client=client)
    assert (judged(11, JOINT), judged(12, JOINT)) == ("mismatch", "match") and "closed" in judged(13, SOLE)
    change(SOLE | {"closed": "no"}, SOLE | {"writer": FIRST})
    assert judged(13, SOLE) == judged(11, SOLE) == "match"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"limit": "much"}, "Line 3 has the limit 'much'"),
        ({"closed": "03/04/2025"}, "Line 3 has the closed '03/04/2025'"),
        ({"writer": "nobody"}, "Line 3 names nobody, who has no references"),
        ({"removed": "yes"}, "Line 3 removes a signatory without naming"),
    ],
)
def test_a_table_with_a_bad_row_changes_nothing(workspace, change, bad, cause):
    before = opened(workspace).current(MANDATES)
    with pytest.raises(paraph.ParaphError, match=cause):
        change(SOLE | {"closed": "yes"}, JOINT | bad)
    assert opened(workspace).current(MANDATES) == before


def test_a_confirmed_cheque_starts_an_account_and_is_known_to_be_weak(
    workspace, scan, change, tmp_path, client
):
    change(SOLE | {"writer": "800", "removed": "yes"})
    found = scan(cheque(tmp_path, 15, 0, {"account": "960"}), cheque(tmp_path, 16, 0, SOLE))
    assert {row["verdict"] for row in found.values()} == {"unknown-writer"}
    decisions = manifest(
        tmp_path / "decisions.csv", [{"item": item, "decision": "genuine"} for item in sorted(found)]
    )
    feedback = paraph.feedback(workspace, decisions, client=client)
    assert feedback.references_added == 1 and "enrolled before" in feedback.problems[0]
    result = verdict(workspace, tmp_path, 15, account="960")
    assert (result.verdict, result.writer) == ("match", "960") and "too few" in result.detail

    listed = command("writers", workspace, "--report", tmp_path / "writers").stdout.splitlines()
    assert listed[2].split() == ["weak", "1", "2024-01-01", "960", "(960)"]
    rows = {row["writer"]: row for row in table(tmp_path / "writers", "writers.csv")}
    assert [rows[FIRST][name] for name in ("protection", "references", "accounts")] == ["good", "10", FIRST]
    assert rows["writer-01"]["newest"] == "" and int(rows[FIRST]["age_days"]) > 365


def test_erasing_an_account_spares_a_signatory_of_another(workspace, scan, change, tmp_path, client):
    change(SOLE | {"writer": SECOND})
    scan(*(cheque(tmp_path, hand, 41, on) for hand, on in ((11, JOINT), (19, JOINT), (13, SOLE))))
    assert paraph.remove(workspace, writer="0210-0002-1:0700/2", client=client).writers == [SECOND]
    removal = paraph.remove(workspace, account="0210 0002 1:07-00", dry_run=False, client=client)
    assert (removal.writers, removal.items, removal.references) == ([FIRST], 2, 14)
    store = opened(workspace)
    assert "700" not in {
        *store.read(REFERENCES)["account"].to_pylist(),
        *store.read(MANDATES)["account"].to_pylist(),
    }
    assert verdicts(paraph.report(workspace, client=client)) == {"13-41": "match"}


def test_erasing_a_writer_of_the_basis_moves_no_other_score(scanned, unbroken, client):
    removal = paraph.remove(scanned, writer="writer-02", dry_run=False, client=client)
    others = [row for row in outcomes(unbroken) if row[1] != "writer-02"]
    assert removal.model_versions == [] and outcomes(paraph.rescore(scanned, client=client)) == others
    assert outcomes(paraph.rescore(scanned, model_version=1, client=client)) == others
    assert "writer-02" not in np.concatenate(opened(scanned).read(BASES)["writers"].to_pylist())
