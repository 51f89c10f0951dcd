"""scikit-learn's linear SVM: svm (word | word+char) (train FILE MODEL | classify FILE MODEL OUT)"""

import pickle
import sys
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from ..jsonl import is_multi_label, read_rows, write_rows


def vectorizer(kind: str) -> Any:
    if kind == "word":
        return TfidfVectorizer(sublinear_tf=True)
    return make_union(
        TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2)),
        TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5), min_df=2),
    )


def train(kind: str, file: Path, model: Path) -> None:
    rows = read_rows(file)
    if is_multi_label(rows):
        binarizer, svm = MultiLabelBinarizer(), OneVsRestClassifier(LinearSVC(random_state=0))
        labels = binarizer.fit_transform([row["labels"] for row in rows])
    else:
        binarizer, svm, labels = None, LinearSVC(random_state=0), [row["labels"][0] for row in rows]
    pipeline = make_pipeline(vectorizer(kind), svm).fit([row["text"] for row in rows], labels)
    with model.open("wb") as out:
        pickle.dump((pipeline, binarizer), out, pickle.HIGHEST_PROTOCOL)


def classify(file: Path, model: Path, out: Path) -> None:
    rows = read_rows(file)
    pipeline, binarizer = pickle.loads(model.read_bytes())
    found = pipeline.predict([row["text"] for row in rows])
    answers = binarizer.inverse_transform(found) if binarizer else found[:, None].tolist()
    write_rows(out, ({"id": row["id"], "labels": labels} for row, labels in zip(rows, answers, strict=True)))


if __name__ == "__main__":
    kind, action, *paths = sys.argv[1:]
    if action == "train":
        train(kind, *map(Path, paths))
    else:
        classify(*map(Path, paths))
