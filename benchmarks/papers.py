"""Runs the experiments of the two papers: python -m benchmarks.papers DATA_FOLDER [reuters | sortdc]

The folder holds `reuters` and `20news-paper`, each with train.jsonl.gz and test.jsonl.gz.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np

from app.engine.examples import Examples
from app.engine.training import train
from app.errors import Unavailable
from app.records.settings import Settings
from tests.support import servers

ALPHAS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
STORES = ("Folder", "S3 (MinIO)", "MariaDB", "MongoDB")


def print_head(*titles: str) -> None:
    print("\n| " + " | ".join(titles) + " |\n|" + "---|" * len(titles))


def read_examples(path: Path) -> Examples:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return Examples([row["text"] for row in rows], [tuple(row["labels"]) for row in rows])


def no_encoder(texts: Any) -> Any:
    raise Unavailable("BAR needs no encoder.")


def bar_rates(learnt: Examples, test: Examples, settings: Settings) -> list[float]:
    """False acceptance and false rejection over all pairs of document and category; micro and macro F1."""
    *_, trained = train(learnt, settings, no_encoder)
    results = trained.model.classify(test.texts, no_encoder, top=1)
    answers = Examples(test.texts, [tuple(result.categories) for result in results])
    given, truth = (examples.labels(trained.model.categories).to_dense() > 0 for examples in (answers, test))
    twice_right, totals = 2 * (given & truth).sum(axis=0), given.sum(axis=0) + truth.sum(axis=0)
    micro, macro = twice_right.sum() / totals.sum(), (twice_right / np.maximum(totals, 1)).mean()
    return [given[~truth].mean(), 1 - given[truth].mean(), micro, macro]


def reuters_table(folder: Path) -> None:
    learnt, test = (read_examples(folder / "reuters" / f"{part}.jsonl.gz") for part in ("train", "test"))
    print_head("Rule", "α", "False acceptance", "False rejection", "Micro F1", "Macro F1")
    for rule, alphas in (("Strict", ALPHAS), ("Default", (*ALPHAS, None))):
        for alpha in alphas:
            settings = Settings(algorithm="bar", strict=rule == "Strict", alpha=alpha)
            accepted, rejected, micro, macro = bar_rates(learnt, test, settings)
            cells = f"{accepted:.2%} | {rejected:.1%} | {100 * micro:.1f} | {100 * macro:.1f}"
            print(f"| {rule} | {alpha or 'Not set'} | {cells} |", flush=True)


@contextmanager
def fresh_store(kind: str) -> Iterator[dict[str, str]]:
    """Yields the environment variables that lead to it."""
    name = servers.fresh_name()
    if kind == "Folder":
        with tempfile.TemporaryDirectory() as folder:
            yield {"SORTWELL_STORE": folder}
    elif kind == "S3 (MinIO)":
        with servers.minio() as variables:
            servers.s3_client(variables).create_bucket(Bucket=name)
            yield variables | {"SORTWELL_STORE": f"s3://{name}"}
    else:
        with servers.mariadb() if kind == "MariaDB" else servers.mongodb() as address:
            yield {"SORTWELL_STORE": f"{address}/{name}"}


def timed_command(variables: dict[str, str], *arguments: str | Path) -> tuple[Any, float]:
    command = [Path(sys.executable).with_name("sortwell"), *arguments, "--json"]
    start = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | variables)
    return json.loads(output), time.perf_counter() - start


def sortdc_table(folder: Path) -> None:
    learnt, test = (folder / "20news-paper" / f"{part}.jsonl.gz" for part in ("train", "test"))
    print_head("Store", "Train", "Classify", "Right")
    for kind in STORES:
        try:
            with fresh_store(kind) as variables:
                _, training = timed_command(variables, "train", "news", learnt, "--algorithm", "sortdc")
                report, classifying = timed_command(variables, "evaluate", "news", test)
            print(
                f"| {kind} | {training:.1f} s | {classifying:.1f} s | {report['accuracy']:.1%} |", flush=True
            )
        except servers.NotInstalled as error:
            print(f"| {kind} | {error} | | |")


TABLES = {"reuters": reuters_table, "sortdc": sortdc_table}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(folder: Path, tables: tuple[str, ...]) -> None:
    for name in [name for name in os.environ if name.startswith(("AWS_", "SORTWELL_"))]:
        del os.environ[name]  # the user's own stores and accounts stay out of it
    os.environ.update(servers.NO_AWS)
    for table in tables or TABLES:
        TABLES[table](folder)


if __name__ == "__main__":
    main()
