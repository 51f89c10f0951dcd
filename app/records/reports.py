"""How good a model is, measured on held-out documents or on a test file. Null means too few to tell."""

from typing import Literal

from msgspec import Struct

from .checks import CheckFigures, Due


class CategoryReport(Struct, kw_only=True):
    id: str
    documents: int
    judged: int  # how many of them the figures rest on
    precision: float | None
    recall: float | None
    sure_precision: float | None  # how often this category's sure answers are right
    telling_words: list[str]
    note: str | None = None  # in plain words, such as why it cannot be judged


class Confusion(Struct):
    """How many documents of category `actual` were taken for `predicted`."""

    actual: str
    predicted: str
    documents: int


class Coverage(Struct):
    """With this target, `share` of the documents are sorted alone, and `precision` of those rightly."""

    target_precision: float
    share: float
    precision: float | None


class Advice(Struct):
    """A step that would improve the classifier. `category` is where to take it, if in one place."""

    kind: Literal["add_examples", "add_texts", "check_labels", "describe", "label_more", "merge", "several"]
    text: str
    category: str | None = None


class SeenAndNew(Struct):
    """How often the answer is right for a text that is among the examples, and for one that is not."""

    seen_share: float
    seen_accuracy: float | None
    new_accuracy: float | None

    def __str__(self) -> str:
        seen, new = (
            f"{each:.0%}" if each is not None else "" for each in (self.seen_accuracy, self.new_accuracy)
        )
        said = f"{self.seen_share:.0%} of the texts have been seen before."
        return (
            said
            + (f" It is right on {seen} of those." if seen else "")
            + (f" It is right on {new} of new texts." if new else "")
        )


class RareFound(Struct, kw_only=True):
    """Where one category fills most of the texts: how many texts of the rare ones are given theirs."""

    common: str
    common_share: float
    categories: list[str]
    judged: int
    found: int
    interval: tuple[float, float]  # 95%, of the share that is found
    hidden: int  # those that got a sure answer for the common category

    def __str__(self) -> str:
        kind = f"“{self.categories[0]}”" if len(self.categories) == 1 else "the rare categories"
        return f"It finds {self.found:,} of {self.judged:,} text{'s' * (self.judged != 1)} of {kind}"


class Report(Struct, kw_only=True):
    algorithm: str
    encoder: str | None = None
    choice: str  # what was chosen and why, in plain words
    language: str | None
    multi_label: bool
    documents: int
    # What every figure but those of `check` was measured on: held-out examples, or a test file.
    measured_on: Literal["examples", "test_file"] = "examples"
    judged: int
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None  # 95%
    # The share whose whole answer was right, as a person saw it: "none" is wrong for a text that has a
    # category and right for one that has none, and several categories must all be right.
    answered_right: float | None = None
    answered_right_interval: tuple[float, float] | None = None
    largest_share: float  # the accuracy of always answering the largest category
    rare: RareFound | None = None
    micro_f1: float | None
    macro_f1: float | None
    calibration_error: float | None
    target_precision: float
    sure_share: float | None
    sure_precision: float | None
    none_share: float | None
    more_examples: Literal["likely", "unlikely", "unknown"]  # whether they would help
    categories: list[CategoryReport]
    confusions: list[Confusion]  # most frequent first
    coverage: list[Coverage]  # by rising target
    repeats: SeenAndNew | None = None  # if texts repeat
    out_of_scope: int = 0  # documents that fit no category; `accuracy` and the F1 figures leave them out
    out_of_scope_none: int = 0  # how many of those were rightly given `none`
    also_examples: int = 0  # texts of a test file that the model had learnt
    check: CheckFigures | None = None  # the latest spot check: measured on a random sample of real texts
    check_due: Due | None = None
    several_likely: bool = False  # it gives one category a text, but the pile seems to mention several things
    notes: list[str] = []  # in plain words, such as a test file's unknown categories
    advice: list[Advice] = []  # the most useful first
    model: int = 0
    pending: int = 0
