import datetime

import paraph
from helpers import LENIENT, manifest, results, signature
from paraph.places import Place
from paraph.store.keys import writer_key
from paraph.store.store import Store
from paraph.store.tables import DECISIONS
from paraph.workspace.writers import references


def in_use(workspace, origin):
    (used,) = references(Store.open(Place.of(workspace)), {writer_key("writer-01")}).values()
    return {reference.item for reference in used if reference.origin == origin}


def test_recent_confirmed_items_become_references_and_a_later_word_withdraws_one(workspace, tmp_path, client):
    days = range(10, 23)
    rows = [
        {
            "item": f"-{day}",
            "path": signature(tmp_path, 1, day),
            "writer": "writer-01",
            "date": f"2025-03-{day}",
        }
        for day in days
    ]
    paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client)
    assert in_use(workspace, "confirmed") == set()

    decisions = [
        {"item": f"'-{day}", "decision": "Genuine", "reviewer": "r1", "time": "2025-04-01T10:00:00Z"}
        for day in days
    ]
    decisions[-1]["decision"] = "forged"
    decisions += [{"item": "nothing", "decision": "forged"}, {"item": "-10", "decision": "perhaps"}]
    taken = paraph.feedback(workspace, manifest(tmp_path / "decisions.csv", decisions), client=client)
    assert (taken.recorded, taken.references_added, taken.model_version) == (13, 10, 2)
    assert [problem[:8] for problem in sorted(taken.problems)] == ["Line 15:", "Line 16:"]
    assert in_use(workspace, "confirmed") == {f"-{day}" for day in range(12, 22)}
    assert len(in_use(workspace, "specimen")) == 5

    again = paraph.feedback(workspace, tmp_path / "decisions.csv", client=client)
    assert (again.recorded, again.repeated, again.model_version) == (0, 13, 2)
    later = [
        {"item": "-21", "decision": "forged", "time": "02/04/2025 9:00 AM", "note": "the customer denies it"},
        {"item": "-22", "decision": "genuine", "time": "2025-03-31"},
    ]
    taken = paraph.feedback(
        workspace, manifest(tmp_path / "later.csv", later), date_order="dmy", client=client
    )
    assert (taken.references_withdrawn, taken.model_version) == (1, 3)
    assert in_use(workspace, "confirmed") == {f"-{day}" for day in range(11, 21)}
    assert len(Store.open(Place.of(workspace)).read(DECISIONS)) == 15

    untimed = manifest(tmp_path / "untimed.csv", [{"item": "-20", "decision": "genuine"}])
    denied = manifest(tmp_path / "denied.csv", [{"item": "-20", "decision": "forged"}])
    assert [
        paraph.feedback(workspace, file, client=client).recorded for file in (untimed, denied, untimed)
    ] == [1, 1, 0]
    assert "-20" not in in_use(workspace, "confirmed")

    forged = manifest(
        tmp_path / "forged.csv", [{"item": "x", "path": rows[-1]["path"], "writer": "writer-01"}]
    )
    assert (
        results(paraph.enrol(workspace, forged, client=client), "references.csv")["x"]["outcome"] == "forged"
    )


def test_a_decision_holds_for_the_image_that_was_seen_even_once_it_is_removed(workspace, tmp_path, client):
    def scan(*writers):
        rows = [
            {
                "item": item,
                "path": signature(tmp_path, writer, take),
                "writer": "writer-01",
                "date": "2020-01-01",
            }
            for item, writer, take in zip("xy", writers, (20, 21), strict=True)
        ]
        paraph.scan(workspace, manifest(tmp_path / "items.csv", rows), client=client)

    def decide(*rows):
        return paraph.feedback(workspace, manifest(tmp_path / "decisions.csv", rows), client=client)

    scan(1, 1)
    reviewed = datetime.datetime.now(datetime.UTC).isoformat()
    scan(1, 9)
    taken = decide(*({"item": item, "decision": "genuine", "time": reviewed} for item in "xy"))
    assert in_use(workspace, "confirmed") == {"x"} and "has changed" in taken.problems[0]
    paraph.remove(workspace, before=datetime.date(2021, 1, 1), dry_run=False, client=client)
    assert decide({"item": "x", "decision": "forged"}).references_withdrawn == 1


def test_a_return_or_a_mark_withdraws_a_cheque_however_it_became_a_reference(
    workspace, references, tmp_path, client
):
    def enrol(name, *rows):
        return paraph.enrol(workspace, manifest(tmp_path / f"{name}.csv", rows), client=client)

    def decide(word, *items):
        rows = [{"item": item, "decision": word} for item in items]
        return paraph.feedback(workspace, manifest(tmp_path / "decisions.csv", rows), client=client)

    def cheque(item, serial, **more):
        path = signature(tmp_path, 1, 20 + serial)
        return {"item": item, "path": path, "account": "100", "serial": serial, "amount": 10 * serial} | more

    partner = {"path": references / "writer-02/take-00.png", "writer": "writer-02", "account": "100"}
    enrol("joint", cheque("paid", 9, writer="writer-01"), partner)
    rows = [cheque(item, n) for n, item in enumerate(["by fields", "by image", "beforehand", "good"], 1)]
    listed = manifest(tmp_path / "items.csv", [*rows, cheque("unpaid", 5, returned="yes")])
    paraph.scan(workspace, listed, budget=LENIENT, tables_only=True, client=client)
    assert decide("genuine", "by fields", "by image", "good", "unpaid").references_added == 3

    returned = {"returned": "yes", "date": "2025-04-01"}
    enrolment = enrol(
        "returns",
        cheque("r1", 1) | {"path": "", "serial": ""} | returned,
        {"item": "r2", "path": rows[1]["path"], "writer": "writer-02", "account": "100"} | returned,
        cheque("r3", 3) | returned,
    )
    assert enrolment.references == {"returned": 3} and in_use(workspace, "confirmed") == {"good"}
    assert decide("genuine", "by fields", "beforehand").references_added == 0
    taken = decide("forged", "paid")
    assert (taken.problems, taken.references_withdrawn, in_use(workspace, "paid cheque")) == ([], 1, set())
