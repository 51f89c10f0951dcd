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
    import waitress

    app = create_app(Path(sys.argv[1]).read_bytes())
    waitress.serve(app, host="127.0.0.1", port=int(sys.argv[2]), threads=16, asyncore_use_poll=True)
