"""Gathering the evidence on some items, for the checks to weigh. Batches and `verify` share this."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, product
from operator import itemgetter

from paraph.checks.budget import band_for, bands
from paraph.checks.case import Case, Claim, ScoredSignature
from paraph.checks.mandate import needs_two
from paraph.checks.pair import is_pair, may_be_pair
from paraph.checks.precedence import judgement_of
from paraph.checks.protection import WEAK, protection
from paraph.scanning.earlier import Compared, compare_with_earlier
from paraph.scanning.questioned import Questioned
from paraph.store.keys import item_key, number
from paraph.store.store import Store
from paraph.store.tables import CodeVersions, VerdictRow
from paraph.store.versions import ModelVersion, Settings
from paraph.workspace.basis import Basis, load_basis
from paraph.workspace.mandates import Mandates
from paraph.workspace.writers import Enrolled, enrolled, on_one_item

_UNSCORED = (None, None), (None, None)


def judge(
    store: Store,
    version: ModelVersion,
    budget: Mapping[str, float],
    items: Sequence[Questioned],
    *,
    afresh: bool = False,
) -> list[VerdictRow]:
    """Unless `afresh`, a verdict that says nothing new keeps the number under which it was reported."""
    rule = Settings.of(store.snapshot).accounts
    mandates = Mandates(store, rule, (one.job.item for one in items))
    items, cases = _best_readings(store, version, budget, items, mandates)
    return [
        _verdict_row(one, compared, version, store.run, afresh)
        for one, compared in zip(
            items, compare_with_earlier(store, mandates, rule, items, cases), strict=True
        )
    ]


def _best_readings(
    store: Store,
    version: ModelVersion,
    budget: Mapping[str, float],
    found: Sequence[Questioned],
    mandates: Mandates,
) -> tuple[list[Questioned], list[Case]]:
    """Each item and its case, with its `pair` in the place of its one signature where the models say so."""
    basis, items = load_basis(store, version), list(found)
    claims = [mandates.claim(one.job.item) for one in items]
    writers = enrolled(store, version, {writer for claim in claims for writer in claim.signatories})
    cases_of = partial(_cases, basis, version, budget, writers)
    cases = cases_of(items, claims)
    doubted = [n for n, one in enumerate(items) if one.pair and may_be_pair(cases[n])]
    pairs = [items[n].as_pair(basis.extract) for n in doubted]
    for n, pair, case in zip(doubted, pairs, cases_of(pairs, [claims[n] for n in doubted]), strict=True):
        if is_pair(cases[n], case):
            items[n], cases[n] = pair, case
    return items, cases


def _cases(
    basis: Basis,
    version: ModelVersion,
    budget: Mapping[str, float],
    writers: Mapping[str, Enrolled],
    items: Sequence[Questioned],
    claims: Sequence[Claim],
) -> list[Case]:
    every_band = bands(budget, basis.calibration)
    signatories = [[writers[name] for name in claim.signatories if name in writers] for claim in claims]
    rivals = list(map(_rivals, items, claims, signatories))
    return [
        Case(
            item=one.job.item,
            problem=one.signatures[0].problem,
            remark=one.signatures[0].detail,
            signatures=scored,
            claim=claim,
            references={writer.row.writer: writer.row.references for writer in own},
            weak=frozenset(
                w.row.writer for w in own if protection(w.row.references, w.row.agreement) == WEAK
            ),
            model_version=version.number,
            band=band_for(one.job.item.amount, every_band),
        )
        for one, claim, own, scored in zip(
            items, claims, signatories, _scored(basis, items, signatories, rivals), strict=True
        )
    ]


def _rivals(one: Questioned, claim: Claim, signatories: Sequence[Enrolled]) -> int:
    """How many signatories a forgery could pass as. Where two must sign, the other signature takes one."""
    is_cosigned = len(signatories) > 1 and len(one.features) > 1 and needs_two(one.job.item, claim)
    return len(signatories) - is_cosigned


def _scored(
    basis: Basis,
    items: Sequence[Questioned],
    signatories: Sequence[Sequence[Enrolled]],
    rivals: Sequence[int],
) -> Iterator[tuple[ScoredSignature, ...]]:
    """Each item's signatures, the best fit first. All that one writer may have signed are scored together."""
    groups = defaultdict(list)
    for position, (one, own) in enumerate(zip(items, signatories, strict=True)):
        for writer, index in product(own, range(len(one.features))):
            groups[writer.row.writer, rivals[position]].append((position, index))
    models = {writer.row.writer: writer for own in signatories for writer in own}
    fits = defaultdict(list)
    for (name, count), places in groups.items():
        features = [items[position].features[index] for position, index in places]
        from_cheque = [items[position].signatures[index].from_cheque for position, index in places]
        scores = iter(models[name].scores(basis, features, from_cheque, count))
        for position, on_item in groupby(places, itemgetter(0)):
            for index, score in enumerate(on_one_item(basis, [next(scores) for _ in on_item])):
                fits[position, index].append((score, name))
    for position, one in enumerate(items):
        scored = []
        for index, row in enumerate(one.signatures):
            (best, signatory), (second, _), *_ = *sorted(fits[position, index], reverse=True), *_UNSCORED
            scored += (
                [ScoredSignature(row.found, row.confidence, signatory, best, second)] if row.content else []
            )
        yield tuple(sorted(scored, key=lambda signature: -(signature.score or 0)))


def _verdict_row(
    questioned: Questioned, compared: Compared, version: ModelVersion, run: str, afresh: bool
) -> VerdictRow:
    job, page, previous = questioned.job, questioned.signatures[0], questioned.job.previous
    judgement = judgement_of(compared.case)
    said = questioned.digest(judgement.verdict)
    is_news = afresh or said != previous.digest
    # Overlapping scans arrive at the same number, so only one of them reports the item.
    new_id = number(job.item_id, previous.verdict_id, said, version.number, judgement.budget)
    return VerdictRow(
        key=item_key(job.item_id),
        revision=job.revision,
        item=job.item,
        search=job.search,
        claim=job.claim,
        fingerprint=job.fingerprint,
        listed=job.listed,
        archive=job.archive,
        day=page.day,
        scan=page.scan,
        image_sha256=page.image_sha256,
        image=page.image,
        retry=page.retry,
        judgement=judgement,
        searched=compared.searched,
        horizon=compared.horizon,
        digest=said,
        verdict_id=new_id if is_news else previous.verdict_id or 0,
        previous_verdict=(previous.verdict or None) if is_news else previous.previous_verdict,
        previous_score=previous.score if is_news else previous.previous_score,
        method=version.method,
        model_version=version.number,
        code=_with_finder(version.code, page.finder_version),
        run=run,
    )


@cache
def _with_finder(code: CodeVersions, finder_version: int) -> CodeVersions:
    return replace(code, finder_version=finder_version)
