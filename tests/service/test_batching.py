"""Questions that are asked at the same time."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from app.service.batching import Batcher


def ask_together(questions, answer_all):
    batcher, start = Batcher(), threading.Barrier(len(questions))

    def slowly(batch):
        time.sleep(0.05)
        return answer_all(batch)

    def ask(question):
        start.wait()
        return batcher.ask(question, slowly)

    with ThreadPoolExecutor(len(questions)) as pool:
        return [pool.submit(ask, question) for question in questions]


def test_each_gets_its_own_answer_from_fewer_calls():
    batches = []
    asked = ask_together(range(16), lambda batch: batches.append(batch) or [-each for each in batch])
    assert [each.result() for each in asked] == [-question for question in range(16)]
    assert sorted(question for batch in batches for question in batch) == list(range(16))
    assert len(batches) < 16


def test_a_question_that_fails_fails_alone():
    asked = ask_together(range(-8, 8), lambda batch: [1 / each for each in batch])
    assert isinstance(asked.pop(8).exception(), ZeroDivisionError)
    assert [each.result() for each in asked] == [1 / question for question in range(-8, 8) if question]
