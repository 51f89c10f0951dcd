"""Dynamic batching: questions that threads ask at the same time are answered in one call."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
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

    def ask(self, question: Question, answer_all: Callable[[list[Question]], Sequence[Answer]]) -> Answer:
        """Every caller's `answer_all` must give the same answers.

        If a batch fails, the error reaches the caller whose turn it was, and each of the others asks alone.
        """
        own: _Asked[Question, Answer] = _Asked(question)
        self._waiting.append(own)
        with self._turn:
            if not own.is_taken:
                self._answer_waiting(answer_all)
        return answer_all([question])[0] if own.answer is None else own.answer

    def _answer_waiting(self, answer_all: Callable[[list[Question]], Sequence[Answer]]) -> None:
        batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
        for asked in batch:
            asked.is_taken = True
        for asked, answer in zip(batch, answer_all([each.question for each in batch]), strict=True):
            asked.answer = answer
