import numpy as np
from playwright.sync_api import expect

from paraph.methods.metrics import Outcomes
from paraph.reports.evaluation.figures import Evaluation, Measurement
from paraph.reports.evaluation.page import MOST_CHARTED, render_evaluation


def test_a_sweep_has_every_row_and_charts_the_best(browse):
    truth = np.array(["genuine", "skilled"] * 30)
    writer, noise = np.repeat(["<b>Ann", "Ben"], 30), np.random.default_rng(0).normal(size=60)
    wholes = []
    for gap in range(MOST_CHARTED + 1):
        score = noise + np.where(truth == "genuine", gap, -gap) / 4
        score[0] = -np.inf
        verdict = np.where(score > 0, "match", "mismatch")
        outcomes = Outcomes(writer, writer, truth, verdict, score, np.zeros(60), np.ones(60))
        wholes.append((Measurement.of(f"gap={gap}", "", "fused", {}, outcomes), outcomes))
    measurements = [measurement for measurement, _ in wholes]
    evaluation = Evaluation("run", None, ["set"], "fixed", 2, 10, 3, outcomes.counts(), measurements, [], {})
    page = browse(render_evaluation(evaluation, wholes))

    expect(page.locator("#rates tbody tr")).to_have_count(MOST_CHARTED + 1)
    expect(page.locator("#rates tbody tr").first).to_contain_text(
        f"{measurements[0].rates['skilled_eer']:.2f}"
    )
    expect(page.locator(".det .curve")).to_have_count(MOST_CHARTED)
    expect(page.locator(".det")).not_to_contain_text("gap=0")
    expect(page.locator(".scores").first).to_contain_text("<b>Ann")
