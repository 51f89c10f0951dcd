"""Who has said what in a spot check, which texts still wait for a coder, and what each caller may see.

A coder's answers lie only in the check's sample. They reach a document once all its coders have answered,
so no other part of Sortwell has anything to hide.
"""

from collections import Counter
from collections.abc import Iterable

from ...errors import Conflict
from ...records.access import Caller
from ...records.documents import NONE, Label
from ...records.tones import Tones
from ...repository.checks import Answer, Coder, Sample
from ...repository.head import CheckRef, Head

_NO_KEY = "owner:"  # begins the id of the owner, and of each person whose answers the owner enters


class Panel:
    """The answers to the documents `ids`. With one coder, each goes straight into the sample's `answers`."""

    def __init__(self, head: Head, ref: CheckRef, sample: Sample, ids: Iterable[str]) -> None:
        self.ref, self.sample, self.ids = ref, sample, list(ids)
        self._taxonomy, self._arrivals = head.taxonomy, head.arrivals()
        self._keys = {key.id for key in head.keys}
        self._needed = 1 if ref.closed else ref.coders
        self.counted = {id: self._counted(id) for id in self.ids}

    def label(self, answer: Answer) -> Label:
        """As it is after merges. It is empty if its categories have been deleted."""
        return self._taxonomy.living(answer.label)

    def labels(self, answers: Iterable[Answer]) -> list[Label]:
        return [label for each in answers if (label := self.label(each))]

    def tones(self, answer: Answer) -> Tones:
        return self._taxonomy.living_tones(answer.tones, self.label(answer))

    def spelled_tones(self, answer: Answer | None) -> Tones:
        return self._taxonomy.named_tones(answer.tones, self.label(answer)) if answer else {}

    def spelled(self, answer: Answer | None) -> tuple[str, ...] | None:
        """With today's names, of which “none of these” has none."""
        label = self.label(answer) if answer else ()
        return () if label == NONE else self._taxonomy.names(label) or None

    def is_outdated(self, answer: Answer) -> bool:
        return not self.label(answer) or answer.is_outdated(self._arrivals)

    def is_complete(self, id: str) -> bool:
        """Whether a text waits for no coder."""
        return id in self.sample.answers or len(self.counted[id]) >= self._needed

    def word(self, id: str) -> list[Answer]:
        """What people say of a text: the answer that labels it, or else each coder's."""
        return [self.sample.answers[id]] if id in self.sample.answers else list(self.counted[id].values())

    def needs_look(self, id: str) -> bool:
        """Whether a complete text was answered before the categories changed."""
        return self.is_complete(id) and any(map(self.is_outdated, self.word(id)))

    def is_disputed(self, id: str) -> bool:
        return self.is_complete(id) and id not in self.sample.answers

    def is_agreed(self, id: str) -> bool:
        """Whether all its coders have given a text the same answer, which can be its label."""
        answers = self.counted[id].values()
        return (
            len(answers) >= self._needed
            and len({frozenset(self.label(each)) for each in answers}) == 1
            and not any(map(self.is_outdated, answers))
        )

    def names(self) -> dict[str, str]:
        """By each coder's id, a name that no other has."""
        seen: Counter[str] = Counter()
        names = {}
        for each in self.sample.coders:
            name = each.name or ("Owner" if each.id == _NO_KEY else "Unnamed")
            seen[name] += 1
            names[each.id] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        return names

    def find(self, caller: Caller) -> Coder | None:
        """A coder is known by their key. Where one side has no key that works, the name decides."""
        same_key = (each for each in self.sample.coders if each.id == _id_of(caller))
        same_name = (
            each
            for each in self.sample.coders
            if caller.name and each.name == caller.name and not (caller.key and each.id in self._keys)
        )
        return next(same_key, None) or next(same_name, None)

    def join(self, caller: Caller) -> Coder:
        if self.ref.closed:
            raise Conflict("This spot check is closed, and takes no more answers.")
        if not self._may_answer(caller):
            raise Conflict(
                f"This spot check has its {self.ref.coders} coders already. To take the place of one, "
                "ask the owner to revoke their key."
            )
        coder = self.find(caller) or Coder(_id_of(caller), caller.name)
        return Coder(caller.key or coder.id, coder.name, coder.answers)

    def answers_of(self, caller: Caller) -> dict[str, Answer]:
        if self.ref.coders == 1:
            return self.sample.answers
        return coder.answers if (coder := self.find(caller)) else {}

    def to_answer(self, caller: Caller) -> list[str]:
        """The texts that wait for the caller."""
        own = self.answers_of(caller)
        asked = (id for id in self.ids if self.ref.coders == 1 or not self.is_complete(id))
        waiting = [id for id in asked if id not in own or self.is_outdated(own[id])]
        return waiting if self._may_answer(caller) else []

    def is_coding(self, caller: Caller) -> bool:
        """Whether the caller is a coder who has begun, and not finished."""
        return bool(self.find(caller) and self.to_answer(caller))

    def require_sight(self, caller: Caller) -> None:
        """What the others said of earlier texts would sway a coder's answers to later ones."""
        if self.is_coding(caller):
            raise Conflict(
                "You see the other coders' answers once you have given all your own, "
                "or once the owner has closed the spot check."
            )

    def changeable(self, caller: Caller) -> set[str]:
        """The texts that a coder may answer anew. An answer is final once they may have seen the others'."""
        settled = {id for id, each in self.sample.answers.items() if each.settled}
        unseen = self.answers_of(caller).keys() - settled if self.is_coding(caller) else set()
        return {
            id for id in self.ids if not self.is_complete(id) or (id in unseen and not self.needs_look(id))
        }

    def is_behind(self, caller: Caller) -> bool:
        """Whether others have answered a text that waits for the caller. The owner counts once they begin."""
        coder = self.find(caller)
        others = [each for each in self.sample.coders if each is not coder]
        return bool(others and (coder or caller.key)) and any(
            id in each.answers for id in self.to_answer(caller) for each in others
        )

    def _may_answer(self, caller: Caller) -> bool:
        """A coder whose key has been revoked leaves their answers, and frees their place."""
        present = sum(each.id in self._keys or each.id.startswith(_NO_KEY) for each in self.sample.coders)
        return not self.ref.closed and (present < self.ref.coders or self.find(caller) is not None)

    def _counted(self, id: str) -> dict[str, Answer]:
        """By coder. An outdated answer is not compared with a newer one, which had other categories."""
        given = {each.id: each.answers[id] for each in self.sample.coders if id in each.answers}
        return {coder: each for coder, each in given.items() if not self.is_outdated(each)} or given


def _id_of(caller: Caller) -> str:
    return caller.key or _NO_KEY + caller.name
