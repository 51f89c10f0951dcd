"""Whether held-out examples can speak for the texts that will be asked about. No answer is sure otherwise.

Examples are often typed to be clear, and real texts are not.
"""

from ...records.pile import FEWEST_TEXTS, MANY_EXAMPLES
from ..arrays import Floats
from .preparation import Prepared

# How often an example may be the more familiar of a pair with a text of the pile. One source gives 0.5.
_MOST_AUC = 0.6
# So many characters are about 100 pages. Only the start of a long text counts, so that it takes 150 texts.
_MUCH_TEXT, _LONGEST_COUNTED = 300_000, 2_000

_NO_REAL_TEXTS = (
    "No answer is sure yet, because nothing shows that your real texts are like the examples. "
    "Add a file of real texts, or do a spot check."
)
_UNLIKE = "No answer is sure yet, because your real texts differ from the examples. Do a spot check."


def is_real_traffic(prepared: Prepared) -> bool:
    """Nobody types so many examples, or so much text. The latter is asked only if no pile can tell."""
    dataset = prepared.dataset
    rows = dataset.labels.height if dataset.repeats is None else dataset.repeats.sum()
    characters = sum(min(len(text), _LONGEST_COUNTED) for text in dataset.texts)
    is_much = characters >= _MUCH_TEXT and len(prepared.pile_sample) < FEWEST_TEXTS
    return bool(rows + len(prepared.nones.texts) >= MANY_EXAMPLES or is_much)


def why_unrepresentative(of_examples: Floats, of_pile: Floats) -> str | None:
    """From the familiarity of held-out examples and of a sample of the pile. None if they are alike."""
    if len(of_pile) < FEWEST_TEXTS or not len(of_examples):
        return _NO_REAL_TEXTS
    leads = of_examples[:, None] - of_pile
    return _UNLIKE if (leads > 0).mean() + (leads == 0).mean() / 2 > _MOST_AUC else None
