"""A minimal Flask view around a pickled SVM. `view MODEL PORT` serves it as `sortwell serve` would."""

import pickle
import sys
from pathlib import Path

from flask import Flask, request


def create_app(model: bytes) -> Flask:
    app = Flask(__name__)
    pipeline, _ = pickle.loads(model)

    @app.post("/classifiers/<name>/classify")
    def classify(name: str) -> dict[str, list[str]]:
        return {"categories": pipeline.predict([request.get_json()["text"]]).tolist()}

    return app


if __name__ == "__main__":
    from app.cli.serve import listen

    app = create_app(Path(sys.argv[1]).read_bytes())
    listen(app, "127.0.0.1", int(sys.argv[2])).run()
