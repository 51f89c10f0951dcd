"""Where each classifier is stored, and what this process has cached of them."""

import threading

from ..config import Config, Declared
from ..records.limits import MB
from ..stores import open_store
from ..stores.protocol import Store
from .cache import Cache
from .classifier import Classifier


class Catalog:
    def __init__(self, config: Config, store: Store | None = None) -> None:
        self.store = store or open_store(config.store)
        self.declared: dict[str, Declared] = {each.id.lower(): each for each in config.classifiers}
        self.objects = Cache(96 * MB)  # heads, and parts of segments
        self.models = Cache(512 * MB)
        self._stores = {config.store: self.store}
        self._lock = threading.Lock()

    def read(self, id: str) -> Classifier:
        """The classifier under this id, also if it is marked as deleted."""
        return Classifier(self.store_for(id), id, self.objects, self.models)

    def store_for(self, id: str) -> Store:
        declared = self.declared.get(id.lower())
        if declared is None or declared.store is None:
            return self.store
        with self._lock:
            if declared.store not in self._stores:
                self._stores[declared.store] = open_store(declared.store)
            return self._stores[declared.store]
