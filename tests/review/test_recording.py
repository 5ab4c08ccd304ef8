"""Which decision holds, and what recording it takes."""

import pytest

import paraph
from helpers import command, manifest, opened, signature
from paraph.places import Place
from paraph.store.runs import new_run, running
from paraph.store.tables import DECISIONS, FORGERIES
from paraph.workspace.decisions import forged_images

#: No cluster can start with these options.
NO_CLUSTER = {"workers": 0}
ITEM = "mismatch 1"


def holds(bank, item=ITEM):
    outcome = paraph.history(bank, item=item).outcome
    return outcome.decision, outcome.reviewer, outcome.action


def forged(bank):
    store = opened(bank)
    return set(forged_images(store, store.read(DECISIONS)["image"].to_pylist()).values())


def test_only_retraining_needs_a_cluster(bank, decisions):
    rows = [
        ("mismatch 1", "Pay"),
        ("mismatch 2", "forged"),
        ("mismatch 3", "RETURN"),
        ("unreadable", "rescan"),
    ]
    taken = paraph.feedback(bank, decisions(*rows), **NO_CLUSTER)
    assert (taken.recorded, taken.problems, taken.unlearnt, taken.model_version) == (4, [], False, 1)
    assert [holds(bank, item)[2] for item, _ in rows] == ["pay", "return", "return", "hold"]
    assert forged(bank) == {"mismatch 2"}


def test_recording_waits_for_no_enrolment_and_the_next_scan_learns(bank, decisions, client, tmp_path):
    with running(Place.of(bank), new_run("enrol", "models")):
        taken = paraph.feedback(bank, decisions(("match 1", "genuine", "ann")), **NO_CLUSTER)
    assert (taken.unlearnt, taken.model_version, holds(bank, "match 1")[0]) == (True, 1, "genuine")

    items = manifest(
        tmp_path / "items.csv", [{"item": "new", "path": signature(tmp_path, 1, 30), "writer": "writer-01"}]
    )
    assert paraph.scan(bank, items, tables_only=True, client=client).model_version == 2
    assert "match 1" in paraph.history(bank, item="new").events[0].references["writer-01"]


def test_an_enrolment_or_a_second_try_learns_what_is_left(bank, decisions, references, client):
    file = decisions(("match 1", "genuine"))
    with pytest.raises(paraph.ParaphError, match="at least one worker"):
        paraph.feedback(bank, file, **NO_CLUSTER)
    again = paraph.feedback(bank, file, client=client)
    assert (again.repeated, again.unlearnt, again.model_version) == (1, False, 2)

    assert paraph.feedback(bank, decisions(("match 1", "retracted")), record_only=True).unlearnt
    paraph.enrol(bank, references, client=client)
    assert [one.references for one in paraph.writers(bank).writers] == [5] * 4


def test_several_files_name_their_disagreements_and_their_order_decides_nothing(bank, decisions):
    ann = decisions((ITEM, "forged"), ("mismatch 2", "forged"), ("mismatch 3", "pay"), ("?", "pay"))
    ben = decisions(
        (ITEM, "genuine", "ben"), ("mismatch 2", "return", "ben"), ("mismatch 3", "genuine", "ben")
    )
    lines = command("feedback", bank, ann, ben, "--record-only").stdout.splitlines()
    assert f"{ann}, line 5: no stored item or reference is called ?." in lines
    assert lines[-2].startswith("Reviewers disagree")
    assert lines[-1] == f"  {ITEM}: genuine as writer-01 by ben, then forged by {ann}"
    assert holds(bank) == ("forged", "", "return")


@pytest.mark.parametrize(
    ("said", "expected", "is_forged"),
    [
        ([("forged", "chief", 1), ("genuine", "ann", 2), ("retracted", "ann", 3)], ("forged", "chief"), True),
        ([("forged", "chief", 1), ("retracted", "ann", 2)], ("forged", "chief"), True),
        ([("retracted", "ann", 2), ("forged", "ann", 1)], (None, None), False),
        ([("forged", "ann", 1), ("pay", "chief", 2)], ("pay", "chief"), True),
        # The supervisor edited the analyst's file, and left its time.
        (
            [("genuine", "ann", 1), ("forged", "chief", 1), ("genuine", "ann", 1, "ok")],
            ("forged", "chief"),
            True,
        ),
        ([("genuine", "ann", "2999"), ("forged", "chief", None)], ("forged", "chief"), True),
        ([("pay", "ann", None), ("return", "chief", None), ("pay", "ann", None)], ("return", "chief"), False),
        (
            [("pay", "ann", None), ("forged", "chief", None), ("pay", "ann", None, "ok")],
            ("forged", "chief"),
            True,
        ),
        ([("rescan", "ann", None), ("pay", "ann", None), ("rescan", "ann", None)], ("rescan", "ann"), False),
    ],
)
def test_the_latest_decision_that_was_not_retracted_holds(bank, decisions, said, expected, is_forged):
    for word, reviewer, when, *note in said:
        time = {None: "", "2999": "2999-01-01"}.get(when, f"2025-04-0{when}")
        paraph.feedback(bank, decisions((ITEM, word, reviewer, time, *note)), record_only=True)
    assert (holds(bank)[:2], ITEM in forged(bank)) == (expected, is_forged)


def test_notes_are_kept_once_with_or_without_a_decision(bank, decisions):
    first = decisions(
        (ITEM, "", "ann", "2025-04-01", "rang twice"), ("mismatch 2", "pay", "ann", "2025-04-01")
    )
    second = decisions(("mismatch 2", "pay", "ann", "2025-04-01", "she agreed"), ("mismatch 3", ""))
    taken = [paraph.feedback(bank, file) for file in (first, second, first, second)]
    assert [one.recorded for one in taken] == [2, 1, 0, 0] and "no decision" in taken[1].problems[0]
    outcomes = [paraph.history(bank, item=item).outcome for item in (ITEM, "mismatch 2")]
    assert [(one.decision, one.decision_note) for one in outcomes] == [
        (None, "rang twice"),
        ("pay", "she agreed"),
    ]


def test_a_lost_index_of_forgeries_loses_none(bank, decisions, client):
    paraph.feedback(bank, decisions((ITEM, "forged")))
    (segment,) = opened(bank).segments(FORGERIES)
    (bank / f"{segment.name}.parquet").unlink()
    assert paraph.repair(bank, client=client).to_do == [] and forged(bank) == {ITEM}
    paraph.feedback(bank, decisions(("mismatch 2", "forged")))
    assert forged(bank) == {ITEM, "mismatch 2"}
