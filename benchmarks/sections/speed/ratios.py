"""The kinds of row in the speed table."""

from ...processes import Cost
from ...tables import met, print_head, print_row


def print_speed_head() -> None:
    print_head("Job", "Sortwell", "Compared with", "Its figure", "Result", "Target", "Met")


def print_faster(job: str, ours: Cost, peer: str, theirs: Cost, least: float) -> None:
    print_ratio(job, str(ours), peer, str(theirs), theirs.seconds / ours.seconds, least)


def print_ratio(job: str, ours: str, peer: str, theirs: str, ratio: float, least: float) -> None:
    result = f"{ratio:.2f}× as fast" + (": **the peer is ahead**" if ratio < 1 else "")
    print_row(job, ours, peer, theirs, result, f"≥ {least:g}×", met(ratio >= least))


def print_within(job: str, ours: Cost, other: str, theirs: Cost, most: float) -> None:
    ratio = ours.seconds / theirs.seconds
    print_row(
        job, str(ours), other, str(theirs), f"{ratio:.2f}× the time", f"≤ {most:g}×", met(ratio <= most)
    )


def print_unjudged(job: str, ours: Cost, other: str, theirs: Cost) -> None:
    print_row(
        job, str(ours), other, str(theirs), f"{ours.seconds / theirs.seconds:.2f}× the time", "None", ""
    )


def print_limit(job: str, figure: str, target: str, reached: bool) -> None:
    print_row(job, figure, "", "", "", target, met(reached))
