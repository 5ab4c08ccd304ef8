"""An item that is about to be judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from paraph.archive.accounts import AccountRule
from paraph.finding.signature import Ink
from paraph.store.keys import digest
from paraph.store.scratch import Job
from paraph.store.tables import SignatureRow
from paraph.types import Arrays
from paraph.workspace.items import claim_digest
from paraph.workspace.signatures import listed_columns


@dataclass(frozen=True)
class Questioned:
    """An item with what was found on it."""

    job: Job
    #: At least one row.
    signatures: Sequence[SignatureRow]
    #: Of each signature, or of none where the image has a problem.
    features: Sequence[Arrays]
    #: Ink is needed only for the rare signature that resembles another.
    ink_of: Callable[[SignatureRow], Ink]
    #: The two signatures that it may bear instead. They are seldom scored, so they have no stored features.
    pair: Sequence[SignatureRow] = ()

    @classmethod
    def of(
        cls,
        job: Job,
        rows: Sequence[SignatureRow],
        features: Sequence[Arrays],
        ink_of: Callable[[SignatureRow], Ink],
    ) -> Self:
        """From all the rows of an item."""
        found, pair = ([row for row in rows if row.in_pair == in_pair] for in_pair in (False, True))
        return cls(job, found, features, ink_of, pair)

    def as_pair(self, extract: Callable[[Ink], Arrays]) -> Self:
        return replace(self, signatures=self.pair, features=[extract(self.ink_of(row)) for row in self.pair])

    def page(self, rule: AccountRule) -> SignatureRow:
        """Its first row, with what the listing says. Format 1 did not store that with the signatures."""
        row = self.signatures[0]
        return row if row.source else replace(row, **listed_columns(self.job.item, rule))

    def digest(self, verdict: str | None) -> str:
        """Of its image and claim with this verdict."""
        return digest(self.signatures[0].image_sha256, claim_digest(self.job.item), verdict)

    @property
    def is_unchanged(self) -> bool:
        """It was judged before, with the same image and claim."""
        return self.digest(self.job.previous.verdict) == self.job.previous.digest
