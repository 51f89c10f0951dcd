"""The colour of each category, which is the same in every chart."""

from .category_history import CategoryHistory
from .taxonomy import Taxonomy

NONE_COLOUR = "#8a9592"
# They show on a light and on a dark page. They can repeat, so every chart also names what it colours.
_PALETTE = (
    *("#1a9480", "#d9752b", "#4f7fd3", "#a765b5", "#b8921a", "#d25870"),
    *("#35a3c2", "#73a039", "#a5714f", "#7d72d6", "#d673ad", "#5d8496"),
)


def colours_of(taxonomy: Taxonomy, history: CategoryHistory) -> dict[str, str]:
    """By identity, in the order in which the categories came.

    One that has been merged or deleted keeps its turn, so that the later ones do not change colour.
    """

    def arrival(identity: str) -> tuple[int, str]:
        return next((stamp for stamp, meaning in history.get(identity, ()) if meaning), 0), identity

    ever = sorted({*history, *taxonomy.categories}, key=arrival)
    return {identity: _PALETTE[turn % len(_PALETTE)] for turn, identity in enumerate(ever)}
