"""From the images that are listed for one writer or account to the signatures on a sample of them."""

from collections.abc import Container, Iterator, Sequence

from paraph.enrolment.admission import Admission, best_first, origin_of
from paraph.enrolment.mandates import terms_of
from paraph.enrolment.references import NOT_NEEDED
from paraph.enrolment.returns import Returns
from paraph.enrolment.selection import spread_first
from paraph.enrolment.writing import Writing
from paraph.runtime.decoder import examine_items
from paraph.store.scratch import Offer
from paraph.store.store import Store
from paraph.store.tables import PAID_CHEQUE, SPECIMEN, Reference

_UNREAD = NOT_NEEDED, "Enough of the others were read."


def sample_of(
    offers: Sequence[Offer], returns: Returns, admission: Admission, most: int, in_use: Container[str] = ()
) -> tuple[list[Offer], list[Reference]]:
    """Up to `most` of each origin that are worth reading, spread over time, and the others' outcomes.

    Those that are `in_use` as references are in the sample as well.
    """
    refusals = [admission.refusal(offer, returns) for offer in offers]
    usable = best_first(offer for offer, refusal in zip(offers, refusals, strict=True) if not refusal)
    sample = {offer.item_id: offer for offer in usable if offer.item_id in in_use}
    for origin in (SPECIMEN, PAID_CHEQUE):
        alike = [offer for offer in usable if origin_of(offer.item) == origin]
        sample |= {offer.item_id: offer for offer in spread_first(alike, most)[:most]}
    # One row is enough to state a mandate's terms, so such a row must be looked at.
    stating = {tuple(terms_of(offer.item).items()): offer for offer in reversed(usable)}
    sample |= {offer.item_id: offer for terms, offer in list(stating.items())[:most] if terms}
    others = [admission.row(offer, *_UNREAD) for offer in usable if offer.item_id not in sample]
    return list(sample.values()), [*filter(None, refusals), *others]


def read(
    store: Store, samples: Sequence[tuple[Sequence[Offer], Returns]], admission: Admission
) -> Iterator[tuple[list[Writing], list[Reference]]]:
    """For each sample in turn, the signatures on its images, and the outcomes of those with none to use.

    They are read as one stream, so that the next sample's images are fetched while one is sorted.
    """
    examined = examine_items(store, [offer for offers, _ in samples for offer in offers])
    for offers, returns in samples:
        writings, unusable = [], []
        for offer in offers:
            found = admission.examined(offer, next(examined), returns)
            if isinstance(found, Reference):
                unusable.append(found)
            else:
                writings += found
        yield writings, unusable
