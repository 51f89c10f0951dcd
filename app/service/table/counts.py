"""The one place where rows are counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ...records.shares import Standing


class Count:
    """Rows by their standing, in all and for each category. None stands for no category."""

    def __init__(self) -> None:
        self.standings: Counter[Standing] = Counter()
        self.categories: defaultdict[str | None, Counter[Standing]] = defaultdict(Counter)

    @property
    def rows(self) -> int:
        return self.standings.total()

    def add(self, categories: Iterable[str], standing: Standing, rows: int) -> None:
        self.standings[standing] += rows
        for category in tuple(categories) or (None,):
            self.categories[category][standing] += rows

    def of(self, category: str | None) -> Counter[Standing]:
        return self.categories.get(category, Counter())
