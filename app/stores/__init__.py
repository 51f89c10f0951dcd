"""Where classifiers are kept: a table from the scheme of an address to a lazily imported store."""

import re
from importlib import import_module

from ..errors import Invalid
from .protocol import Store

# scheme: module, class, and the packages of its optional extra
_STORES = {
    "s3": ("s3", "S3Store", "boto3"),
    "mysql": ("mysql", "MySqlStore", "pymysql sqlalchemy"),
    "mongodb": ("mongodb", "MongoStore", "pymongo"),
    "mongodb+srv": ("mongodb", "MongoStore", "pymongo"),
}
_KINDS = "a folder, s3://bucket/prefix, mysql://user:password@host/database or mongodb://host/database"


def open_store(url: str) -> Store:
    """The store at an address or folder. Nothing is contacted or created until it is first used."""
    # One letter before the colon is a Windows drive. A mistyped address must not become a folder's name.
    address = re.match(r"([a-z][a-z0-9+.-]+):(//?)", url, re.IGNORECASE)
    if address is None:
        from .folder import FolderStore

        return FolderStore(url)

    scheme = address[1].lower()
    if scheme not in _STORES or address[2] != "//":
        raise Invalid(f"A store's address cannot start with {address[0]} (use {_KINDS}).")
    module, name, extra = _STORES[scheme]
    try:
        store_class = getattr(import_module(f".{module}", __name__), name)
    except ModuleNotFoundError as error:
        raise Invalid(
            f"{scheme}:// stores need more packages. Where Sortwell is installed, run: pip install {extra}"
        ) from error
    store: Store = store_class(f"{scheme}://{url[address.end() :]}")
    return store
