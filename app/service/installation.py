"""One running Sortwell: its stores, caches and ways to run jobs."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from ..config import Config, Declared
from ..records.limits import MB
from ..stores import open_store
from ..stores.protocol import Store
from .cache import Cache


class Ticket(NamedTuple):
    """All that another thread, process or function needs to run a job."""

    classifier: str
    incarnation: str
    job: str
    patient: bool = False  # wait for a burst of writes to end first


class Installation:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = open_store(config.store)
        self.declared: dict[str, Declared] = {each.id.lower(): each for each in config.classifiers}
        self.objects = Cache(96 * MB)  # heads, and parts of segments
        self.models = Cache(512 * MB)
        # Hands a job to the background. Without it, whoever needs a job's result runs the job.
        self.dispatch: Callable[[Ticket], None] | None = None
        # Has so many parts of a batch sorted in parallel, and then the job run again.
        self.fan_out: Callable[[Ticket, int], None] | None = None
        # Hears how far the work that runs in this process has come, from 0 to 1.
        self.on_progress: Callable[[float], None] = lambda progress: None
        self._stores = {config.store: self.store}
        self._lock = threading.Lock()

    def store_for(self, id: str) -> Store:
        declared = self.declared.get(id.lower())
        if declared is None or declared.store is None:
            return self.store
        with self._lock:
            if declared.store not in self._stores:
                self._stores[declared.store] = open_store(declared.store)
            return self._stores[declared.store]
