"""Time and peak memory of every feature through every interface, on generated documents."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller
from typing import get_args

from app.records.settings import Algorithm

from ..bench import Bench
from ..formats import FORMATS
from ..generated import Shape, generate
from ..processes import Cost, Failed
from ..tables import duration, print_head, print_heading, print_row
from ..users import INTERFACES, LAMBDA, PYTHON, User, open_user
from ..users.material import FEATURES, LARGEST_BATCH, ROUTINES, Features, make_material, make_office, save

BASE = Shape()
CASES = {
    "Base": BASE,
    "50 documents": Shape(documents=50),
    "100,000 documents": Shape(documents=100_000),
    "Six 5 MB texts": Shape(documents=6, words=860_000, categories=2),
    "700 categories": Shape(documents=3_500, categories=700),
    "Russian": Shape(language="Russian"),
    "Chinese": Shape(language="Chinese"),
}
# These run an encoder, so their texts are fewer and shorter.
ROUTINE_CASES = {
    f"{documents:,} {language} texts": Shape(documents, words=8, language=language)
    for language in ("English", "Russian")
    for documents in (150, 1_500)
}
_FILES_IN_A_ZIP = 500
_HARDER = Shape(documents=500, words=20, categories=25)  # so that `auto` has reason to try the encoder


def report(bench: Bench) -> None:
    print_heading(
        "Every feature",
        "A cell is the time, then the process's peak memory in MB. The base case is "
        f"{BASE.documents:,} generated English texts of {BASE.words} words in {BASE.categories} categories, "
        "with `linear`, in a folder; 700 categories have five documents each. The batch is as large as the "
        f"training file, up to {LARGEST_BATCH:,} rows. The search finds nothing, so it reads everything. "
        "The Lambda handler always runs on S3 (MinIO), outside AWS and with no worker function. A server, "
        "a handler or Python does its jobs in turn, so its memory includes what earlier ones left; the "
        "process that the server gives a large training is not counted. The command starts a process for "
        "each step. It always imports and trains in one, as Python does. A server or handler does not "
        "encode a text that an earlier job has encoded.",
    )
    print_head("Case", "Through", *FEATURES)
    for title in filter(bench.wants, CASES):
        material = make_material(bench, CASES[title])
        _print_case(bench, title, FEATURES, methodcaller("features", material))
    _print_case(bench, "S3", FEATURES, methodcaller("features", make_material(bench, BASE)), on_s3=True)
    _print_routines(bench)
    _print_formats(bench)
    _print_algorithms(bench)


def _print_routines(bench: Bench) -> None:
    print(
        "\nThe next texts have eight words. `linear` learns from a sheet with a field. It then gets a rule "
        "and answers by it. A workbook is sorted, corrected in one row and learnt from. The other columns "
        "use `auto`, with ten described categories and a pile. The spot check is drawn and answered. "
        "Topics and tones start from names and a file of their own, and end with its results."
    )
    print_head("Case", "Through", *ROUTINES)
    for title in filter(bench.wants, ROUTINE_CASES):
        _print_case(
            bench, title, ROUTINES, methodcaller("routines", make_office(bench, ROUTINE_CASES[title]))
        )


def _print_case(
    bench: Bench,
    title: str,
    columns: Sequence[str],
    offer: Callable[[User], Features],
    *,
    on_s3: bool = False,
) -> None:
    for interface in INTERFACES:
        if not (on_s3 and interface in (LAMBDA, PYTHON)):  # each has only one kind of store
            with open_user(bench, interface, on_s3=on_s3) as user:
                offered = offer(user)
                cells = [_cell(offered[column]) if column in offered else "–" for column in columns]
            print_row(title, interface, *cells)


def _print_formats(bench: Bench) -> None:
    rows, jobs = generate(BASE._replace(documents=bench.size(BASE.documents))), {}
    for title, (suffix, render) in FORMATS.items():
        part = rows[:_FILES_IN_A_ZIP] if suffix == ".zip" else rows
        file = save(bench, suffix, render(part))
        jobs[f"{title}, {len(part):,} documents"] = methodcaller("import_anew", file, len(part))
    _print_jobs(bench, "Import", jobs, [each for each in INTERFACES if each != PYTHON])


def _print_algorithms(bench: Bench) -> None:
    material = make_material(bench, _HARDER)
    jobs = {
        f"`{algorithm}`": methodcaller("train_anew", material.examples, algorithm)
        for algorithm in get_args(Algorithm)
    }
    _print_jobs(
        bench, f"Train on {material.documents} documents in {_HARDER.categories} categories", jobs, INTERFACES
    )


def _print_jobs(bench: Bench, title: str, jobs: dict[str, methodcaller], interfaces: Sequence[str]) -> None:
    print_head(title, *interfaces)
    columns = []
    for interface in interfaces:
        with open_user(bench, interface) as user:
            columns.append([_cell(partial(job, user)) for job in jobs.values()])
    for row in zip(jobs, *columns, strict=True):
        print_row(*row)


def _cell(measure: Callable[[], Cost]) -> str:
    try:
        seconds, peak = measure()
    except Failed as error:
        print(error, file=sys.stderr)
        return "**failed**"
    return f"{duration(seconds)}, {peak / 1e6:.0f}"
