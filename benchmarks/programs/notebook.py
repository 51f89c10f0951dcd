"""notebook: stands in for one. Each line of input names a method below and its arguments, in JSON."""

import csv
import json
import sys
from pathlib import Path

import sortwell


class Notebook:
    classifier: sortwell.Classifier

    def fit(self, file: str, algorithm: str) -> None:
        self.classifier = sortwell.Classifier(algorithm=algorithm).fit(*columns(file))

    def classify(self, text: str) -> None:
        self.classifier.classify([text])

    def explain(self, text: str) -> None:
        self.classifier.classify([text], explain=True)

    def predict(self, file: str) -> None:
        self.classifier.predict(*columns(file))

    def save(self, file: str) -> None:
        self.classifier.save(file)

    def load(self, file: str) -> None:
        self.classifier = sortwell.load(file)

    def split(self, file: str, categories: dict[str, str]) -> None:
        sortwell.Classifier(categories=categories).fit(*columns(file)).split()

    def code(self, file: str, categories: list[str]) -> None:
        [texts] = columns(file)
        sortwell.Classifier(categories=categories, multi_label=True, tone=True).fit(texts).classify(texts)

    def themes(self, file: str) -> None:
        sortwell.find_themes(*columns(file))


def columns(file: str) -> list[list[str]]:
    with Path(file).open(encoding="utf-8", newline="") as lines:
        return [list(cells) for _, *cells in zip(*csv.reader(lines), strict=True)]


if __name__ == "__main__":
    csv.field_size_limit(sys.maxsize)
    notebook = Notebook()
    print(flush=True)  # ready
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        getattr(notebook, method)(*arguments)
        print(flush=True)
