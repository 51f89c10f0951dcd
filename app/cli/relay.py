"""How `sortwell serve` shares requests among threads.

Classifying takes a fraction of a millisecond. Threads that take turns at such requests lose a third of their
time to handing over the interpreter's lock. So one thread serves them all, and another takes over only when
it is held up by a slow one.
"""

import logging
import threading
import time
from queue import SimpleQueue
from typing import Protocol

_HELD_UP_SECONDS = 0.003


class Task(Protocol):
    def service(self) -> None: ...


class Relay:
    """Stands in for waitress's pool of threads."""

    def __init__(self, most_threads: int) -> None:
        self._tasks: SimpleQueue[Task] = SimpleQueue()
        self._arrived = threading.Event()
        self._room = threading.Semaphore(most_threads)
        self._begun = 0
        self._hand_over()
        threading.Thread(target=self._watch, name="sortwell-relay", daemon=True).start()

    def add_task(self, task: Task) -> None:
        self._tasks.put(task)
        if not self._arrived.is_set():
            self._arrived.set()

    def shutdown(self) -> None:
        """The threads end with the process. A write that is cut short is not half done."""

    def _hand_over(self) -> None:
        if self._room.acquire(blocking=False):
            self._serving = threading.Thread(target=self._serve, name="sortwell-request", daemon=True)
            self._serving.start()

    def _serve(self) -> None:
        while self._serving is threading.current_thread():
            task = self._tasks.get()
            self._begun += 1
            try:
                task.service()
            except Exception:
                logging.getLogger("waitress").exception("A request could not be served.")
        self._room.release()

    def _watch(self) -> None:
        while self._arrived.wait():
            begun = self._begun
            time.sleep(_HELD_UP_SECONDS)
            self._arrived.clear()
            if not self._tasks.empty():
                self._arrived.set()
                if self._begun == begun:
                    self._hand_over()
