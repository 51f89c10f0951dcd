"""ASReview's default model, at ten texts a round: as_review FILE SEARCHES [all]

It prints each order of reading, which ends with the last wanted text unless `all` are read.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from asreview import ActiveLearningCycle, Simulate
from asreview.models.models import get_ai_config

from ..jsonl import read_rows

if __name__ == "__main__":
    rows, searches = (read_rows(Path(each)) for each in sys.argv[1:3])
    texts = pd.DataFrame({"title": "", "abstract": [row["text"] for row in rows]})
    for search in searches:
        cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
        cycle.n_query = 10
        labels = [int(search["category"] in row["labels"]) for row in rows]
        stopper = len(rows) if sys.argv[3:] else None
        simulation = Simulate(texts, labels, cycle, stopper, print_progress=False)
        simulation.label(search["known"])
        simulation.review()
        print(json.dumps(simulation._results["record_id"].tolist()[len(search["known"]) :]))
