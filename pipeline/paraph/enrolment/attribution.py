"""Whose the signatures on a writer's or an account's images are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import mode

from paraph.enrolment.writing import Writing
from paraph.methods.hands import distances, hands_of

OTHER_HAND, SEVERAL_HANDS, NO_RIGHT = "other hand", "several hands", "not a signatory"
_ODD = "unlike the rest", "It is not like enough to the rest of its hand. It may be forged, or cut badly."
_SEEN_ONCE = "seen once", "Its hand does not recur on the account."
_NO_RIGHT = NO_RIGHT, "Its hand recurs, but is none of those that the bank gave for the account."
_OTHER_HAND = OTHER_HAND, "It is in another hand than the writer's other signatures."
_WHICH = SEVERAL_HANDS, "The image shows several hands. Give a box around each of this writer's signatures."
#: A hand that never signs alone needs this many cheques or this share of them: it may be half of a name.
_ACCOMPANIED, _ACCOMPANIED_SHARE = 5, 1 / 3


@dataclass
class _Group:
    """One hand's signatures: those that are references already, and the new ones."""

    enrolled: list[Writing] = field(default_factory=list)
    typical: list[Writing] = field(default_factory=list)
    odd: list[Writing] = field(default_factory=list)

    @property
    def new(self) -> list[Writing]:
        return self.typical + self.odd

    @property
    def writer(self) -> str | None:
        return mode(one.row.writer for one in self.enrolled) if self.enrolled else None

    @property
    def occasions(self) -> int:
        """One cheque may be listed twice."""
        return len({one.row.fields.serial or one.row.content for one in self.new})

    @property
    def images(self) -> int:
        return len({one.row.image for one in self.new})

    @property
    def has_specimen(self) -> bool:
        return any(one.is_specimen for one in self.enrolled + self.new)

    def recurs(self, images: int) -> bool:
        if any(one.is_alone or one.is_specimen for one in self.new):
            return self.occasions > 1
        return self.occasions >= max(2, min(_ACCOMPANIED, _ACCOMPANIED_SHARE * images))

    def given_to(self, writer: str) -> Iterator[Writing]:
        """A specimen is the bank's own word, so it is never too odd."""
        for one in self.new:
            theirs = replace(one, row=replace(one.row, writer=writer))
            yield theirs.refused(*_ODD) if one in self.odd and not one.is_specimen else theirs

    def refused(self, outcome: tuple[str, str], hand: int = 0) -> Iterator[Writing]:
        return (replace(one.refused(*outcome), hand=hand) for one in self.new)


def of_writer(writer: str, enrolled: Sequence[Writing], new: Sequence[Writing]) -> list[Writing]:
    """`new` signatures that are listed as one writer's, with those in other hands refused.

    The label stands unless the images speak against it. Training vets the specimens that come alone.
    """
    labelled = [one for one in new if one.is_specimen and one.is_alone]
    groups = _groups([*enrolled, *labelled], [one for one in new if one not in labelled], is_labelled=True)
    own = [group for group in groups if group.enrolled]
    is_known = bool(enrolled or labelled)
    if groups and not own and groups[0].occasions > 1:
        own = groups[:1] if _stands_out(*groups) else []
    elif not is_known and all(one.is_alone for one in new):
        own = groups  # nothing recurs, so nothing speaks against any of them
    attributed = list(labelled)
    for number, group in enumerate(groups, 1):
        if group in own:
            attributed += group.given_to(writer)
        else:
            attributed += group.refused(
                _OTHER_HAND if own or is_known else _WHICH, number if group.occasions > 1 else 0
            )
    return attributed


def _stands_out(first: _Group, *others: _Group) -> bool:
    """Whether the commonest hand can be told from those that sign the same images, as on a joint card."""
    is_alone = any(one.is_alone for one in first.new)
    return is_alone or all(other.occasions == 1 or other.images < first.images for other in others)


def of_account(
    enrolled: Sequence[Writing],
    new: Sequence[Writing],
    names: Iterator[str],
    signatories: Sequence[str],
    *,
    is_open: bool,
) -> list[Writing]:
    """`new` signatures that name an account alone, each with its writer or refused.

    An account `is_open` unless the bank has named its `signatories`. Further hands then take the `names`.
    """
    groups = _groups(enrolled, new, is_labelled=False)
    images = len({one.row.image for one in new})
    # A card says who may sign, as a name does. Paid cheques only say who did.
    has_card = any(one.is_specimen for one in (*enrolled, *new))
    # Where some sign a card twice, one who signs it once is rather the bank's officer.
    signed_twice = {one.row.image for group in groups for one in group.new if group.occasions > 1}
    attributed: list[Writing] = []
    writers, lone_crops = set(signatories), _Group()
    for number, group in enumerate(groups, 1):
        first = group.new[0]
        is_holder = first.is_specimen and not first.is_alone and first.row.image not in signed_twice
        if group.writer:
            attributed += group.given_to(group.writer)
        elif not (group.recurs(images) or is_holder):
            if first.is_specimen and first.is_alone:
                lone_crops.typical += group.new
            else:
                attributed += group.refused(_SEEN_ONCE)
        elif is_open and (group.has_specimen or not has_card):
            writers.add(name := next(names))
            attributed += group.given_to(name)
        else:
            attributed += group.refused(_NO_RIGHT, number)
    if lone_crops.new and len(writers) <= 1 and (writers or is_open):
        return [*attributed, *lone_crops.given_to(writers.pop() if writers else next(names))]
    return [*attributed, *lone_crops.refused(_SEEN_ONCE)]


def _groups(enrolled: Sequence[Writing], new: Sequence[Writing], *, is_labelled: bool) -> list[_Group]:
    """The hands that have new signatures, the one with the most first."""
    if not new:
        return []
    # A signature that is read again takes the place of its reference, and the order is the inks' own.
    again = {one.row.content: one for one in enrolled}
    every = sorted(
        [*new, *(again[ink] for ink in again.keys() - {one.row.content for one in new})],
        key=lambda one: (one.row.content, one.row.item),
    )
    groups, fresh = [], set(new)
    for hand in hands_of(distances([one.ink for one in every]), is_labelled=is_labelled):
        typical, odd = ([every[index] for index in part] for part in (hand.typical, hand.odd))
        known = [again[one.row.content] for one in typical + odd if one.row.content in again]
        groups.append(_Group(known, *([one for one in part if one in fresh] for part in (typical, odd))))
    return sorted((group for group in groups if group.new), key=lambda group: -len(group.new))
