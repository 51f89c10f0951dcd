"""From an address to a store, or to a message that holds no password."""

import subprocess
import sys
import traceback

import pytest

from app.errors import Invalid
from app.stores import open_store


def test_a_folder_store_imports_no_driver(tmp_path):
    script = (
        "import sys; from app.stores import open_store; list(open_store(sys.argv[1]).list(''));"
        "print({'botocore', 'sqlalchemy', 'pymongo', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "set()\n"


@pytest.mark.parametrize(
    "url",
    [
        "postgres://me:hunter2@127.0.0.1/db",
        "mysql:/me:hunter2@127.0.0.1/db",
        "s3://me:hunter2@bucket",
        "s3://",
        *(
            f"{scheme}://{rest}"
            for scheme in ("mysql", "mongodb")
            for rest in (
                "me:hunter2@127.0.0.1",
                "me:hunter2/db",
                "me:a@hunter2@127.0.0.1/db",
                "me:hunter2/a@127.0.0.1/db",
                "me:a?hunter2@127.0.0.1/db",
                "me:hunter2@127.0.0.1:port/db",
            )
        ),
    ],
)
def test_a_wrong_address_is_refused_without_being_quoted(url):
    with pytest.raises(Invalid, match="://") as raised:
        open_store(url)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("scheme", "driver"),
    [("s3", "boto3"), ("mysql", "sqlalchemy"), ("mysql", "pymysql"), ("mongodb", "pymongo")],
)
def test_a_missing_extra_names_its_install_command(monkeypatch, scheme, driver):
    monkeypatch.delitem(sys.modules, f"app.stores.{scheme}", raising=False)
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(Invalid, match=f"pip install .*{driver}"):
        open_store(f"{scheme}://127.0.0.1/db")
