"""Made-up texts of known kinds, and the categories that a team has for those kinds."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

KINDS = ("ant", "bee", "cat", "dog", "eel", "fox")
GROUPS = ("Tame", "Wild")
TONES = ("positive", "negative", "neutral")
MONTHS = ("2026-01", "2026-02", "2026-03", "2026-04")
_WORDS_OF_A_KIND = 12
_WORDS_IN_A_TEXT = 3


def group_of(category: str) -> str:
    return category.rpartition(" > ")[0]


class Row(NamedTuple):
    text: str
    month: str | None


@dataclass
class World:
    chance: random.Random
    several: bool  # whether a text can be of several kinds
    kinds_of: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by text
    # By kind. The last two have none at first.
    categories: dict[str, str | None] = field(default_factory=lambda: {kind: kind for kind in KINDS[:-2]})

    def __post_init__(self) -> None:
        self._noise = self.chance.choice([0.1, 0.3, 0.5])

    @property
    def names(self) -> list[str]:
        return sorted({name for name in self.categories.values() if name})

    def truth(self, text: str) -> list[str]:
        """What a person who makes no mistakes says today. No categories means none."""
        return sorted({name for kind in self.kinds_of[text] if (name := self.categories.get(kind))})

    def tone(self, text: str) -> str:
        """Of all its categories. Each kind leans its own way, and the model must learn that from people."""
        lean = KINDS.index(self.kinds_of[text][0])
        return TONES[(lean + (int(text.split()[-1]) % 4 == 0)) % len(TONES)]

    def text(self, *kinds: str) -> str:
        """Some of its words are those of the next kind, so that the model's mistakes are lopsided."""
        words = []
        for kind in kinds:
            for _ in range(_WORDS_IN_A_TEXT):
                stray = KINDS[(KINDS.index(kind) + 1) % len(KINDS)]
                source = stray if self.chance.random() < self._noise else kind
                words.append(source + "abcdefghijklmnop"[self.chance.randrange(_WORDS_OF_A_KIND)] * 2)
        text = f"{' '.join(words)} {len(self.kinds_of)}"
        self.kinds_of[text] = kinds
        return text

    def rows(self, count: int, earlier: list[str]) -> list[Row]:
        """Each month has its own mix of kinds. Texts repeat, a few often, and some are `earlier` ones."""
        chance, rows = self.chance, list[Row]()
        mixes = {month: [chance.expovariate(1) + 0.1 for _ in KINDS] for month in MONTHS}
        repeating, reused = chance.choice([0, 0.3, 0.6]), chance.choice([0, 0, 0.2, 0.7]) if earlier else 0
        for month in chance.choices(MONTHS, k=count):
            if rows and chance.random() < repeating:
                text = chance.choice(rows).text  # so that those which repeat already do so more
            elif chance.random() < reused:
                text = chance.choice(earlier)
            else:
                kinds = chance.choices(KINDS, mixes[month], k=chance.randint(1, 3) if self.several else 1)
                text = self.text(*dict.fromkeys(kinds))
            rows.append(Row(text, month))
        return rows
