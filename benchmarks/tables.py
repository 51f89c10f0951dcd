"""Prints Markdown, a row at a time, so that a long run shows its results as it goes."""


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


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
