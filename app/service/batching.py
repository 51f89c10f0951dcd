"""Dynamic batching: questions that threads ask at the same time are answered in one call."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")


@dataclass
class _Asked(Generic[Question, Answer]):
    question: Question
    is_taken: bool = False
    answer: Answer | None = None


class Batcher(Generic[Question, Answer]):
    """It has no thread of its own: whoever's turn it is answers all who wait. One alone never waits."""

    def __init__(self) -> None:
        self._waiting = deque[_Asked[Question, Answer]]()
        self._turn = threading.Lock()
        self._is_busy = False

    def ask(self, question: Question, answer_all: Callable[[list[Question]], Sequence[Answer]]) -> Answer:
        """Every caller's `answer_all` must give the same answers."""
        own: _Asked[Question, Answer] = _Asked(question)
        self._waiting.append(own)
        with self._turn:
            if not own.is_taken:
                self._answer_waiting(answer_all)
        return answer_all([question])[0] if own.answer is None else own.answer

    def _answer_waiting(self, answer_all: Callable[[list[Question]], Sequence[Answer]]) -> None:
        if self._is_busy:
            time.sleep(0)  # so that requests which have arrived get as far as asking
        batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
        self._is_busy = len(batch) > 1
        for asked in batch:
            asked.is_taken = True
        with suppress(Exception):  # each then asks alone, so that an error reaches only whom it concerns
            for asked, answer in zip(batch, answer_all([each.question for each in batch]), strict=True):
                asked.answer = answer
