"""Questions that are asked at the same time."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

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


def test_a_failure_reaches_one_caller_and_the_others_get_their_answers():
    calls = count()

    def failing_once(batch):
        if next(calls) == 1:
            raise OSError
        return [-each for each in batch]

    asked = dict(enumerate(ask_together(range(16), failing_once)))
    answers = {question: each.result() for question, each in asked.items() if not each.exception()}
    assert len(answers) == 15
    assert all(answer == -question for question, answer in answers.items())
