"""The `index.html` of `outcomes`: the evidence for managers and model-risk reviewers."""

from paraph.reports.outcomes.evidence import Evidence
from paraph.reports.outcomes.sums import HIGHEST_SCORE, LOWEST_SCORE
from paraph.reports.rendering import render


def render_evidence(evidence: Evidence) -> str:
    return render("outcomes", evidence=evidence, lowest=LOWEST_SCORE, highest=HIGHEST_SCORE)
