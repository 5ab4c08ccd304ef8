"""The error rates on real signatures, which no change may raise unnoticed."""

import csv

import paraph
from helpers import manifest, results


def test_the_default_method_keeps_its_error_rates_on_cheques(shared_data, client):
    evaluation = paraph.evaluate(shared_data / "cedar-cheques", writers=16, identify=False, client=client)
    rates = evaluation.measurements[0].rates
    assert rates["skilled_eer"] < 5.5 and rates["skilled_caught_at_3"] > 90
    assert rates["genuine_referred"] < 5 and rates["random_passed"] == 0


def test_strangers_do_not_pass_as_a_lone_writer_in_a_script_that_is_not_generated(
    shared_data, client, tmp_path
):
    rows = list(csv.DictReader((shared_data / "bengali/references.csv").read_text().splitlines()))
    own, strangers = rows[:10], rows[10:410:10]
    claims = [{"path": shared_data / "bengali" / row["path"], "writer": "lone"} for row in own + strangers]
    paraph.enrol(tmp_path / "bank", manifest(tmp_path / "one.csv", claims[:1]), client=client)
    scanned = [row | {"item": f"{n:02}"} for n, row in enumerate(claims[1:])]
    summary = paraph.scan(
        tmp_path / "bank", manifest(tmp_path / "all.csv", scanned), tables_only=True, client=client
    )
    matches = [row["verdict"] == "match" for _, row in sorted(results(summary).items())]
    assert sum(matches[:9]) >= 8 and sum(matches[9:]) <= 1
