"""What undoing a change would take away. Lists show it, so it is worked out without reading any document."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import Damaged, NotFound
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.fingerprints import as_array
from ...repository.head import ChangeRef
from ...repository.receipts import load_receipt
from ...repository.segments import Numbers


class Stake(NamedTuple):
    """Numbers of documents. Each is an upper bound, since a document that has been worked on since stays."""

    removes: int = 0
    resets: int = 0  # they stay, but lose the text or the categories that the change gave them

    def __str__(self) -> str:
        counted = {"removes": self.removes, "takes back what it did to": self.resets}
        effects = [f"{verb} up to {n:,} text{'s' * (n != 1)}" for verb, n in counted.items() if n]
        return f"Undoing it {', and '.join(effects) or 'removes no text'}."


class _Reach(NamedTuple):
    """The numbers in an import's receipt."""

    first: int
    stop: int
    replaced: Numbers
    met: Numbers
    met_text: Numbers


class Stakes:
    """For the changes of one head."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._corpus = Corpus(classifier)
        self._imports = [each for each in classifier.head.journal if each.kind == "import"]

    def of(self, ref: ChangeRef) -> Stake:
        if ref.undone:
            return Stake()
        if ref.kind == "undo":
            return Stake(ref.restored, ref.documents - ref.restored)
        if ref.kind != "import":
            return Stake(resets=ref.documents if ref.kind in ("move", "merge") else 0)
        head = self._classifier.head
        slot = head.incarnation, "stake", ref.id
        try:
            return self._classifier.objects.get(
                slot, head.revision, lambda: self._of_import(ref), lambda _: 300
            )
        except (Damaged, NotFound):  # the list must still open, and the bound must still hold
            return Stake(removes=head.documents)

    def _of_import(self, ref: ChangeRef) -> Stake:
        """The documents that `take_back_import` looks at, less those that other imports need."""
        imports, own = self._imports, self._reach(ref)
        met = np.concatenate([own.met, own.met_text])
        undone = [each for each in imports[: imports.index(ref)] if each.undone and len(met)]
        removed, reset = [], []
        for each in (ref, *undone):
            reach = self._reach(each)
            added = self._stored[slice(*self._stored.searchsorted(as_array((reach.first, reach.stop))))]
            touched = np.concatenate([added, reach.replaced[np.isin(reach.replaced, self._stored)]])
            if each != ref:
                touched = touched[np.isin(touched, met)]
            for later in imports[imports.index(each) + 1 :]:
                if len(touched) and not later.undone and later != ref:
                    touched = touched[~np.isin(touched, self._reach(later).met)]
                    added = added[~np.isin(added, self._reach(later).met_text)]
            goes = np.isin(touched, added)
            stays = touched[~goes]
            removed.append(touched[goes])
            reset.append(stays[np.isin(stays, reach.replaced) | np.isin(stays, self._labelled)])
        going, staying = np.concatenate(removed), np.concatenate(reset)
        return Stake(len(going), len(np.unique(staying[~np.isin(staying, going)])))

    def _reach(self, ref: ChangeRef) -> _Reach:
        def load() -> _Reach:
            receipt = load_receipt(self._classifier, ref)
            met, met_text = (np.frombuffer(each, np.uint64) for each in (receipt.met, receipt.met_text))
            return _Reach(receipt.first, receipt.stop, as_array(receipt.earlier), met, met_text)

        return self._classifier.objects.get(
            (ref.key, "reach"),
            None,
            load,
            lambda it: 500 + it.replaced.nbytes + it.met.nbytes + it.met_text.nbytes,
        )

    @cached_property
    def _stored(self) -> Numbers:
        return self._corpus.numbers()

    @cached_property
    def _labelled(self) -> Numbers:
        return self._corpus.numbers(bool)
