"""What is particular to MySQL and MongoDB: pieces, dropped connections and passwords."""

import logging
import time
import traceback
from urllib.parse import urlsplit

import pymysql
import pytest

from app.errors import NotFound, Unavailable
from app.stores import open_store
from app.stores.protocol import Changed
from tests.support.servers import free_port, mongodb

LARGE = bytes(range(256)) * 8000


@pytest.fixture(params=["mysql", "mongodb"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def mysql_admin(mysql_url):
    with pymysql.connect(host="127.0.0.1", port=urlsplit(mysql_url).port, user="root") as connection:
        yield connection.cursor()


def objects_with_pieces(store):
    return len(set(store._versions_with_pieces(time.time() + 60)))


def test_deleting_an_object_deletes_its_pieces(url):
    store = open_store(url)
    store.put("a", LARGE)
    lease = store.swap("b", LARGE, None)
    reading = store.stream("a")
    store.delete(["a"])
    store.delete_unchanged("b", lease.version)
    assert objects_with_pieces(store) == 0
    with pytest.raises(NotFound):
        list(reading)


def test_pieces_that_no_object_has_stay_until_they_are_forgotten(url):
    store = open_store(url)
    store.put("a", LARGE)
    first, second = store.stream("a"), store.stream("a")
    store.put("a", LARGE[::-1])
    with pytest.raises(Changed):
        store.swap("a", LARGE, None)

    store.forget(time.time() - 60, list)
    assert objects_with_pieces(store) == 3
    assert b"".join(first) == LARGE
    store.forget(time.time() + 60, list)
    assert objects_with_pieces(store) == 1
    with pytest.raises(Unavailable, match="replaced"):
        list(second)


def test_a_wrong_password_is_named_but_never_shown(url, caplog):
    address = urlsplit(url)
    store = open_store(f"{address.scheme}://nobody:hunter2@127.0.0.1:{address.port}{address.path}")
    with caplog.at_level(logging.DEBUG), pytest.raises(Unavailable, match="password") as raised:
        store.get("a")
    assert "hunter2" not in "".join(
        [*traceback.format_exception(raised.value), caplog.text, repr(vars(store))]
    )


@pytest.mark.parametrize("scheme", ["mysql", "mongodb"])
def test_a_server_that_is_not_running_is_named(scheme):
    with pytest.raises(Unavailable, match="cannot be reached"):
        open_store(f"{scheme}://127.0.0.1:{free_port()}/db").get("a")


def test_mysql_goes_on_after_the_server_drops_its_connections(mysql_url, mysql_admin):
    store = open_store(mysql_url)
    head = store.swap("head", b"1", None)
    mysql_admin.execute(
        "SELECT id FROM information_schema.processlist WHERE db = %s", [mysql_url.split("/")[-1]]
    )
    [(connection,)] = mysql_admin.fetchall()
    mysql_admin.execute("KILL %s", [connection])
    assert store.swap("head", b"2", head.version).data == b"2"


@pytest.mark.usefixtures("mongodb_server")  # skips where there is none
def test_mongodb_goes_on_after_a_restart():
    port = free_port()
    store = open_store(f"mongodb://127.0.0.1:{port}/db")
    for data in (b"1", b"2"):
        with mongodb(port):
            store.put("a", data)
            assert store.get("a") == data


def test_mysql_needs_only_the_rights_that_its_message_names(mysql_url, mysql_admin):
    name = mysql_url.split("/")[-1]
    mysql_admin.execute(f"CREATE USER {name}@localhost IDENTIFIED BY 'p@ss/word'")
    store = open_store(mysql_url.replace("root@", f"{name}:p%40ss%2Fword@"))
    with pytest.raises(Unavailable, match="CREATE, SELECT, INSERT, UPDATE and DELETE"):
        store.put("a", LARGE)
    mysql_admin.execute(f"GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON {name}.* TO {name}@localhost")
    store.put("a", LARGE)
    assert store.get("a") == LARGE
    store.delete(["a"])
