"""The verdict: the first that applies."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from paraph.archive.accounts import AccountRule
from paraph.checks.budget import band_for, bands
from paraph.examination import Examination
from paraph.finding.signature import Ink
from paraph.store.store import Store
from paraph.store.tables import Entry, Signature
from paraph.store.versions import ModelVersion, Settings
from paraph.types import Arrays
from paraph.verdicts import Band, Verdict
from paraph.workspace.basis import load_basis
from paraph.workspace.history import History
from paraph.workspace.mandates import Claim, Mandates, cheque_digest
from paraph.workspace.stamps import is_stamped
from paraph.workspace.writers import Enrolled, enrolled


@dataclass(frozen=True)
class Case:
    entry: Entry
    signature: Signature
    #: None where no signature was found.
    features: Arrays | None
    #: The ink is needed only for the rare item that resembles an earlier one.
    ink: Callable[[], Ink | None]


def signature_row(entry: Entry, seen: Examination, scan: str, rule: AccountRule) -> Signature:
    return Signature(
        key=entry.claim,
        item=entry.item,
        fingerprint=entry.fingerprint,
        scan=scan,
        day=entry.date or datetime.datetime.fromisoformat(scan).date(),
        document=cheque_digest(entry, rule, dated=True),
        image=seen.image,
        image_sha256=seen.image_sha256,
        content=seen.content,
        sketch=seen.sketch,
        found=seen.found,
        from_cheque=bool(seen.ink and seen.ink.from_cheque),
        problem=seen.problem,
        detail=seen.detail,
        retry=seen.retry,
    )


def judge(store: Store, version: ModelVersion, budget: Mapping[str, float], cases: Sequence[Case]) -> None:
    """Write each case's verdict into its entry."""
    rule = Settings.of(store.snapshot).accounts
    mandates = Mandates(store, rule, (case.entry for case in cases))
    claims = [mandates.claim(case.entry) for case in cases]
    writers = enrolled(store, version, {writer for claim in claims for writer in claim.signatories})
    every_band = bands(budget, load_basis(store, version).calibration)

    fitting = []
    for case, claim, fits in zip(cases, claims, _fits(store, version, cases, claims, writers), strict=True):
        entry = case.entry
        entry.method, entry.model_version = version.method, version.number
        _weigh(entry, case.signature, claim, fits, band_for(entry.amount, every_band))
        if entry.verdict in (Verdict.MATCH, Verdict.MISMATCH):
            entry.detail = _likeness(entry, writers[str(entry.signatory)])
        terms = claim.signatories.get(entry.signatory or "", [])
        if entry.verdict == Verdict.MATCH and (breach := mandates.breach(entry, str(entry.signatory), terms)):
            entry.verdict, entry.detail = Verdict.OUTSIDE_MANDATE, breach
        if entry.verdict in (Verdict.MATCH, Verdict.OUTSIDE_MANDATE) and not is_stamped(store, terms):
            fitting.append(case)
        else:
            entry.copy_of, entry.searched = None, ""

    signers = {str(case.entry.signatory) for case in fitting}
    history = History(store, {writer: mandates.claims_of(writer) for writer in signers})
    for case in fitting:
        history.seek_original(case.entry, case.signature, case.ink)
        if original := case.entry.copy_of:
            case.entry.verdict = Verdict.COPIED
            case.entry.detail = f"This is the same writing as on {original}. No one signs twice alike."


def _weigh(
    entry: Entry, signature: Signature, claim: Claim, fits: list[tuple[float, str]], band: Band
) -> None:
    """The verdict as far as the image and its scores decide it."""
    entry.image_sha256, entry.found, entry.retry = signature.image_sha256, signature.found, signature.retry
    entry.day, entry.scan = signature.day, signature.scan
    entry.budget, entry.signatories = band.budget, len(fits)
    entry.score = entry.threshold = entry.signatory = None
    if signature.problem:
        entry.verdict, entry.detail = signature.problem, signature.detail
        entry.signatory = next(iter(claim.signatories)) if len(claim.signatories) == 1 else None
    elif fits:
        (entry.score, entry.signatory), entry.threshold = max(fits), band.threshold
        entry.verdict = Verdict.MATCH if entry.score > band.threshold else Verdict.MISMATCH
    else:
        lacking = (
            f"Model version {entry.model_version} has no model of writer {' or '.join(claim.signatories)}."
        )
        entry.verdict, entry.detail = Verdict.UNKNOWN_WRITER, claim.refusal or lacking


def _fits(
    store: Store,
    version: ModelVersion,
    cases: Sequence[Case],
    claims: Sequence[Claim],
    writers: dict[str, Enrolled],
) -> list[list[tuple[float, str]]]:
    """Each case's score under each of its signatories. A writer's cases are scored together."""
    groups = defaultdict(list)
    for index, (case, claim) in enumerate(zip(cases, claims, strict=True)):
        signatories = [writer for writer in claim.signatories if writer in writers]
        for writer in signatories if case.features is not None else ():
            groups[writer, len(signatories)].append(index)
    basis = load_basis(store, version)
    fits: list[list[tuple[float, str]]] = [[] for _ in cases]
    for (writer, rivals), indices in groups.items():
        features = [cases[index].features or {} for index in indices]
        from_cheque = [cases[index].signature.from_cheque for index in indices]
        for index, score in zip(
            indices, writers[writer].scores(basis, features, from_cheque, rivals), strict=True
        ):
            fits[index].append((score, writer))
    return fits


def _likeness(entry: Entry, writer: Enrolled) -> str:
    count = writer.row.references
    theirs = f"the {f'{count} references' if count > 1 else 'one reference'} of {writer.row.writer}"
    if entry.verdict == Verdict.MATCH:
        return f"The signature is like {theirs}."
    if entry.signatories > 1:
        return f"The signature fits none of {entry.signatories} signatories. It is nearest to {theirs}."
    return f"The signature is not like enough to {theirs}."
