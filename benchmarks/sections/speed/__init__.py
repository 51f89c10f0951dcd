"""Speed, as ratios between figures of the same run."""

from ...bench import Bench
from ...tables import print_heading
from . import commands, encoding, growth, serving
from .ratios import print_speed_head


def report(bench: Bench) -> None:
    print_heading(
        "Speed",
        f"With `linear` unless stated. Each figure is the median of up to {bench.repeats} runs, with the "
        "peak memory. The two sides take turns, but beside a peer that takes over 15 s a job may run once. "
        "In training and classifying, both sides "
        "start Python, read the same JSONL, and store the model or write the results; Sortwell also stores "
        "the documents and makes its report. S3 is MinIO on the same machine, and Lambda handlers run "
        "outside AWS.",
    )
    print_speed_head()
    for part in (commands, serving, encoding, growth):
        part.report(bench)
