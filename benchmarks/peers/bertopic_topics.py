"""BERTopic with its defaults on all-MiniLM-L6-v2, giving every row a topic: bertopic_topics FILE"""

import json
import sys
from pathlib import Path

from bertopic import BERTopic

from ..jsonl import read_rows

if __name__ == "__main__":
    texts = [row["text"] for row in read_rows(Path(sys.argv[1]))]
    model = BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2")
    topics, _ = model.fit_transform(texts)
    if -1 in topics:
        topics = model.reduce_outliers(texts, topics)
    for topic in topics:
        print(json.dumps({"theme": None if topic == -1 else int(topic)}))
