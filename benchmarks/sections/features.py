"""Time and peak memory of every feature through every interface, on generated documents."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

from app.records.settings import Algorithm

from ..bench import Bench
from ..formats import FORMATS, as_csv
from ..generated import Shape, generate
from ..processes import Cost, Failed
from ..tables import duration, print_head, print_heading, print_row
from ..users import FEATURES, INTERFACES, LAMBDA, Material, User, open_user

BASE = Shape()
CASES = {
    "Base": BASE,
    "50 documents": Shape(documents=50),
    "200,000 documents": Shape(documents=200_000),
    "Ten-word texts": Shape(words=10),
    "Six 5 MB texts": Shape(documents=6, words=860_000, categories=2),
    "2 categories": Shape(categories=2),
    "700 categories": Shape(documents=7_000, categories=700),
    "Russian": Shape(language="Russian"),
    "Chinese": Shape(language="Chinese"),
}
_LARGEST_BATCH = 20_000
_FILES_IN_A_ZIP = 500
_HARDER = Shape(documents=500, words=20, categories=25)  # so that `auto` has reason to try the encoder


def report(bench: Bench) -> None:
    print_heading(
        "Every feature",
        "A cell is the time, then the process's peak memory in MB. The base case is "
        f"{BASE.documents:,} generated English texts of {BASE.words} words in {BASE.categories} categories, "
        "with `linear`, in a folder; 700 categories have ten documents each. The batch is as large as the "
        f"training file, up to {_LARGEST_BATCH:,} rows. The search finds nothing, so it reads everything. "
        "The Lambda handler always runs on S3 (MinIO), outside AWS and with no worker function. A server "
        "or handler does its jobs in turn, so its memory includes what earlier ones left; the process "
        "that the server gives a large training is not counted. The command starts a process for each cell, "
        "and always imports and trains in one.",
    )
    print_head("Case", "Through", *FEATURES)
    for title, shape in CASES.items():
        _print_case(bench, title, shape)
    _print_case(bench, "S3", BASE, on_s3=True)
    _print_formats(bench)
    _print_algorithms(bench)


def make_material(bench: Bench, shape: Shape) -> Material:
    shape = shape._replace(documents=bench.size(shape.documents), words=bench.size(shape.words))
    unseen = generate(shape._replace(documents=min(shape.documents, _LARGEST_BATCH)), seed=1)
    return Material(
        examples=_save(bench, ".csv", as_csv(generate(shape))),
        documents=shape.documents,
        unsorted=_save(bench, ".csv", as_csv([{"text": row["text"]} for row in unseen])),
        text=unseen[0]["text"],
        correction=unseen[0] | {"category": unseen[1]["category"]},
    )


def _print_case(bench: Bench, title: str, shape: Shape, *, on_s3: bool = False) -> None:
    material = make_material(bench, shape)
    for interface in INTERFACES:
        if not (on_s3 and interface == LAMBDA):
            with open_user(bench, interface, on_s3=on_s3) as user:
                offered = user.features(material)
                cells = [_cell(offered[feature]) if feature in offered else "–" for feature in FEATURES]
            print_row(title, interface, *cells)


def _print_formats(bench: Bench) -> None:
    rows, jobs = generate(BASE._replace(documents=bench.size(BASE.documents))), {}
    for title, (suffix, save) in FORMATS.items():
        part = rows[:_FILES_IN_A_ZIP] if suffix == ".zip" else rows
        file = _save(bench, suffix, save(part))
        jobs[f"{title}, {len(part):,} documents"] = partial(_import, file, len(part))
    _print_jobs(bench, "Import", jobs)


def _print_algorithms(bench: Bench) -> None:
    material = make_material(bench, _HARDER)
    jobs = {f"`{algorithm}`": partial(_train, material, algorithm) for algorithm in get_args(Algorithm)}
    _print_jobs(bench, f"Train on {material.documents} documents in {_HARDER.categories} categories", jobs)


def _import(file: Path, documents: int, user: User) -> Cost:
    return user.import_anew(file, documents)


def _train(material: Material, algorithm: str, user: User) -> Cost:
    return user.train_anew(material.examples, algorithm)


def _print_jobs(bench: Bench, title: str, jobs: dict[str, partial[Cost]]) -> None:
    print_head(title, *INTERFACES)
    columns = []
    for interface in INTERFACES:
        with open_user(bench, interface) as user:
            columns.append([_cell(partial(job, user)) for job in jobs.values()])
    for row in zip(jobs, *columns, strict=True):
        print_row(*row)


def _save(bench: Bench, suffix: str, content: bytes) -> Path:
    path = bench.fresh_path(suffix)
    path.write_bytes(content)
    return path


def _cell(measure: Callable[[], Cost]) -> str:
    try:
        seconds, peak = measure()
    except Failed as error:
        print(error, file=sys.stderr)
        return "**failed**"
    return f"{duration(seconds)}, {peak / 1e6:.0f}"
