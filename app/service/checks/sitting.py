"""One write to a spot check, which keeps its documents' labels in step with its answers."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ...errors import Invalid
from ...records.category_history import with_changes
from ...records.checks import Said
from ...records.documents import NONE, label_fields
from ...repository.checks import Answer, find_check, load_sample, store_part, with_check
from ...repository.draft import Draft
from ..labelling import Refusal
from .coders import Panel
from .reading import living_documents

Given = Mapping[str, Said | None]  # by a document's id. None takes an answer back

_GONE = "It has been deleted or edited, and has left the check."
_FINAL = "All its coders have answered it, so their answers are final. It can only be settled."


class Sitting:
    def __init__(self, draft: Draft, id: str) -> None:
        self._draft, self._caller = draft, draft.classifier.caller
        self.ref = self._stored_ref = find_check(draft.head, id)
        self._stored = load_sample(draft.classifier, self.ref)
        self.sample = replace(self._stored, answers=dict(self._stored.answers))
        self.documents = living_documents(draft.corpus, self.sample.drawn)
        self.refused: list[Refusal] = []
        self._changed = dict(self.documents)
        self._taken_back: list[Answer] = []
        self._arrivals = draft.head.arrivals()

    def panel(self) -> Panel:
        """As the check stands, with the categories that this write has made."""
        head, taxonomy = self._draft.head, self._draft.taxonomy
        history = with_changes(head.category_history, head.taxonomy, taxonomy, self._draft.stamp)
        head = replace(head, taxonomy=taxonomy, category_history=history)
        return Panel(head, self.ref, self.sample, self.documents)

    def read(self, given: Given) -> dict[str, Answer | None]:
        """The caller's answers, in the order of the draw."""
        if strangers := given.keys() - {each.id for each in self.sample.drawn}:
            raise Invalid(
                f"The document “{min(strangers)[:200]}” is not in this spot check, and nothing was saved. "
                "Answer only the documents that it drew."
            )
        self.refused += [Refusal(id, _GONE) for id in given if id not in self.documents]
        return {id: self._answer(given[id]) for id in self.documents if id in given}

    def label(self, id: str, answer: Answer | None) -> None:
        """Make an answer the label of its document, or take that back. A label given since then stays."""
        draft, document = self._draft, self.documents[id]
        earlier = self.sample.answers.pop(id, None)
        if answer:
            first = earlier or Answer((), document.label, tones_before=document.tones)
            answer = replace(answer, before=first.before, tones_before=first.tones_before)
            is_kept = earlier and earlier.settled == answer.settled and self.repeats(earlier, answer)
            self.sample.answers[id] = earlier if earlier and is_kept else answer
            document = replace(draft.labelled(document, answer.label), sampled=True, labeller=answer.by)
            tones = document.tones if answer.tones is None else answer.tones or None
            self._changed[id] = replace(document, tones=tones)
        elif earlier:
            if set(document.label) == set(draft.taxonomy.living(earlier.label)):
                before = label_fields(draft.taxonomy.living(earlier.before)) | {"tones": earlier.tones_before}
                document = replace(document, **before, checked=False, labelled=draft.stamp, labeller="")
            self._changed[id] = replace(document, sampled=False)
            self._taken_back.append(earlier)

    def code(self, answers: Mapping[str, Answer | None]) -> None:
        """Store one coder's own answers, which label nothing until the others have given theirs."""
        panel = self.panel()
        found, coder = panel.find(self._caller), panel.join(self._caller)
        own, changeable, changed = dict(coder.answers), panel.changeable(self._caller), []
        for id, answer in answers.items():
            earlier = own.get(id)
            if self.repeats(earlier, answer):
                continue
            if id not in changeable:
                self.refused.append(Refusal(id, _FINAL))
                continue
            changed.append(id)
            if answer:
                own[id] = replace(answer, tones=earlier.tones) if earlier and answer.tones is None else answer
            else:
                self._taken_back.append(own.pop(id))
        coder = replace(coder, answers=own)
        coders = [coder if each is found else each for each in self.sample.coders] + [coder] * (not found)
        self.sample = replace(self.sample, coders=tuple(each for each in coders if each.answers))
        self.follow_coders(changed)

    def follow_coders(self, ids: Iterable[str]) -> None:
        """Each of these texts gets the answer and the tones on which its coders agree, or else has none."""
        panel = self.panel()
        names = panel.names()
        for id in ids:
            agreed = None
            if panel.is_agreed(id):
                first, *others = panel.counted[id].values()
                by = ", ".join(names[coder] for coder in panel.counted[id])
                tones = set(panel.tones(first).items()).intersection(
                    *(panel.tones(e).items() for e in others)
                )
                agreed = Answer(panel.label(first), (), self._draft.stamp, by=by, tones=dict(sorted(tones)))
            self.label(id, agreed)

    def store(self) -> list[Refusal]:
        draft, sample = self._draft, self.sample
        # Without the disputed texts, which are the hard ones, the rest would make the model too sure.
        is_random = self.ref.coders == 1 or not any(map(self.panel().is_disputed, self.documents))
        for id, new in self._changed.items():
            if self.ref.coders > 1 and id in sample.answers:
                new = replace(new, sampled=is_random)
            draft.put(self.documents[id], new, by=new.labeller)
        everyones = [sample.answers, *(each.answers for each in sample.coders)]
        in_use = {identity for answers in everyones for each in answers.values() for identity in each.label}
        draft.drop_categories_made_for(({*each.label} - in_use, each.stamp) for each in self._taken_back)
        if (sample, self.ref) != (self._stored, self._stored_ref):
            key, answered = store_part(draft.classifier, sample), len(set().union(*everyones))
            draft.head = with_check(draft.head, replace(self.ref, key=key, answered=answered))
        return self.refused

    def repeats(self, earlier: Answer | None, answer: Answer | None) -> bool:
        """Whether an answer says nothing new, as when a page sends it twice."""
        if earlier is None or answer is None:
            return earlier is answer
        taxonomy = self._draft.taxonomy
        return (
            set(taxonomy.living(earlier.label)) == set(answer.label)
            and answer.tones in (None, taxonomy.living_tones(earlier.tones, answer.label))
            and not earlier.is_outdated(self._arrivals)
        )

    def _answer(self, said: Said | None) -> Answer | None:
        if said is None:
            return None
        draft = self._draft
        label = draft.label(said.categories or NONE)
        tones = draft.tones(said.tones, label) or said.tones
        return Answer(label, (), draft.stamp, by=self._caller.name, tones=tones)
