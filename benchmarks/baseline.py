"""Holds scores against those that release 0.2.0 published, one by one and on average."""

from dataclasses import dataclass, field
from statistics import mean

from .tables import Judged, judged, print_head, print_heading, print_judged

_MOST_FALL, _MOST_MEAN_FALL = 2.0, 0.3  # points

METHOD = (
    f"The score of release 0.2.0 stands in brackets. One that fell by over {_MOST_FALL:.0f} points is bold."
)


@dataclass
class Baseline:
    changes: list[float] = field(default_factory=list)

    def compare(self, score: float, released: float) -> Judged:
        self.changes.append(change := round(round(score, 1) - released, 1))
        shown, is_held = f"{score:.1f}", change >= -_MOST_FALL
        return f"{shown if is_held else f'**{shown}**'} ({released:.1f})", is_held

    def report(self) -> None:
        if not self.changes:
            return
        print_heading(
            "Beside release 0.2.0", "The change in points, over the scores that were compared above."
        )
        print_head("Scores", "Mean", "Worst", "Met")
        print_judged(
            [str(len(self.changes))],
            [
                judged(mean(self.changes), "+.2f", -_MOST_MEAN_FALL),
                judged(min(self.changes), "+.1f", -_MOST_FALL),
            ],
        )
