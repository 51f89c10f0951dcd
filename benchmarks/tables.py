"""Prints Markdown, a row at a time, so that a long run shows its results as it goes."""

from collections.abc import Sequence

Judged = tuple[str, bool]  # a cell, and whether its figure meets its target


def print_heading(title: str, method: str) -> None:
    print(f"\n## {title}\n\n{method}", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles), flush=True)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def met(reached: bool) -> str:
    return "yes" if reached else "**no**"


def judged(figure: float, style: str, least: float | None = None, most: float | None = None) -> Judged:
    """The figure, with any target in brackets. It is bold if it misses that."""
    shown = format(figure, style)
    if least is not None:
        target, reached = f"≥ {least:{style}}", figure >= least
    elif most is not None:
        target, reached = f"≤ {most:{style}}", figure <= most
    else:
        return shown, True
    return f"{shown if reached else f'**{shown}**'} ({target})", reached


def print_judged(titles: Sequence[str], cells: Sequence[Judged], *, exempt: bool = False) -> None:
    """Ends the row with whether it meets all its targets. One that is `exempt` from some never says yes."""
    reached = all(each for _, each in cells)
    print_row(*titles, *(cell for cell, _ in cells), "exempt" if exempt and reached else met(reached))


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
