"""Runs the experiments of the two papers: python -m benchmarks.papers DATA_FOLDER [reuters | sortdc]

The folder holds `reuters` and `20news-paper`, each with train.jsonl.gz and test.jsonl.gz.
"""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np

from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.errors import Unavailable
from app.records.settings import Settings
from tests.support import servers

from .jsonl import read_rows
from .processes import SORTWELL, Variables, run
from .stores import KINDS, fresh_store, isolate
from .tables import print_head, print_row

ALPHAS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


def read_examples(path: Path) -> Examples:
    rows = read_rows(path)
    return Examples([row["text"] for row in rows], [tuple(row["labels"]) for row in rows])


def no_encoder(texts: Any) -> Any:
    raise Unavailable("BAR needs no encoder.")


def bar_rates(learnt: Examples, test: Examples, settings: Settings) -> list[float]:
    """False acceptance and false rejection over all pairs of document and category; micro and macro F1."""
    *_, trained = train(TrainingSet(learnt), settings, no_encoder)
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
            rates = f"{accepted:.2%}", f"{rejected:.1%}", f"{100 * micro:.1f}", f"{100 * macro:.1f}"
            print_row(rule, str(alpha or "Not set"), *rates)


def timed_command(variables: Variables, *arguments: str | Path) -> tuple[Any, float]:
    output, cost = run([SORTWELL, *arguments, "--json"], variables)
    return json.loads(output), cost.seconds


def sortdc_table(folder: Path) -> None:
    learnt, test = (folder / "20news-paper" / f"{part}.jsonl.gz" for part in ("train", "test"))
    print_head("Store", "Train", "Classify", "Right")
    for kind in KINDS:
        try:
            with fresh_store(kind) as variables:
                _, training = timed_command(variables, "train", "news", learnt, "--algorithm", "sortdc")
                report, classifying = timed_command(variables, "evaluate", "news", test)
            print_row(kind, f"{training:.1f} s", f"{classifying:.1f} s", f"{report['accuracy']:.1%}")
        except servers.NotInstalled as error:
            print_row(kind, str(error), "", "")


TABLES = {"reuters": reuters_table, "sortdc": sortdc_table}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(folder: Path, tables: tuple[str, ...]) -> None:
    isolate()
    for table in tables or TABLES:
        TABLES[table](folder)


if __name__ == "__main__":
    main()
