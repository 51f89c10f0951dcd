"""How often each category has gone with each key."""

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints, Keys
from ..rows import Rows
from .keys import NO_KEY


class Counts(Struct, frozen=True):
    keys: Keys  # rising, from NO_KEY, which has no votes
    votes: Rows  # (keys, categories)
    totals: Floats  # (keys,) of rows, which may each have several categories

    @classmethod
    def of(cls, keys: Keys, labels: Rows, repeats: Floats) -> "Counts":
        distinct, places = np.unique(np.append(keys, NO_KEY), return_inverse=True)
        places, repeats, owners = places[:-1], repeats * (keys != NO_KEY), labels.owners
        votes = Rows.tally(places[owners], labels.columns, len(distinct), labels.width)
        _, entries = np.unique(places[owners] * labels.width + labels.columns, return_inverse=True)
        return cls(
            distinct,
            votes.with_values(np.bincount(entries, repeats[owners]).astype(np.float32)),
            np.bincount(places, repeats, len(distinct)).astype(np.float32),
        )

    def places(self, keys: Keys) -> Ints:
        """A key that was never counted has the place of NO_KEY, 0."""
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, 0)

    def under(self, keys: Keys) -> tuple[Floats, Floats]:
        """The (rows, categories) votes under each of these keys, and their (rows,) totals."""
        places = self.places(keys)
        return self.votes.take(places).to_dense(), self.totals[places]
