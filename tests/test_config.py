"""The environment's variables, and SortDC's config.yaml as people write it."""

import re
import traceback
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from app import config_file
from app.config import VARIABLES, Declared, load_config
from app.errors import Invalid
from app.records.settings import Settings
from app.stores import open_store

MANUAL = Path(__file__).parents[1] / "docs/settings.md"
DATABASE = "classifiers:\n  a:\n    database:\n      dbms: mysql\n      dbname: d\n      username: me\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_text(text, encoding)
        return load_config(str(tmp_path / "config.yaml"), {})

    return load


def test_the_defaults_serve_this_computer_from_the_user_s_folder():
    config = load_config(environ={"SORTWELL_PASSWORD": "", "SORTWELL_CONFIG": ""})
    assert (config.host, config.port, config.password, config.log_file) == ("127.0.0.1", 1337, None, None)
    assert Path(config.store).name == "sortwell"


def test_variables_are_read_and_secrets_are_not_shown(tmp_path):
    (tmp_path / "c.yaml").write_text(DATABASE + "      password: hunter2")
    config = load_config(
        environ={
            "SORTWELL_STORE": "mysql://me:hunter2@127.0.0.1/d",
            "SORTWELL_PASSWORD": "hunter2",
            "SORTWELL_ORIGINS": "https://A.example/, https://b.example",
            "SORTWELL_CONFIG": str(tmp_path / "c.yaml"),
        }
    )
    assert config.origins == ("https://a.example", "https://b.example")
    assert config.classifiers[0].store == "mysql://me:hunter2@localhost:3306/d"
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manual_s_file(load, tmp_path, encoding):
    (tmp_path / "stopwords.txt").write_text("the\r\n\r\nvoilà \r\n", encoding, newline="")
    config = load(re.search(r"```yaml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1], encoding)
    assert (config.host, config.port, config.log_file, config.log_requests) == (
        "localhost",
        8080,
        "sortwell.log",
        False,
    )
    assert config.classifiers == (
        Declared(
            "topics",
            {"lang": "english", "stemming": True, "stopwords": ("the", "voilà")},
            "mysql://sortwell:change%20me@localhost:3306/topics",
        ),
        Declared("languages", {"words": False, "ngrams_chars": (2, 3)}),
    )


def test_an_empty_file_gives_sortdc_s_defaults(load):
    config = load("")
    assert (config.port, config.log_file, config.log_requests, config.classifiers) == (
        1337,
        "sortdc.log",
        True,
        (),
    )


@pytest.mark.parametrize(
    ("lines", "settings"),
    [
        ("", {}),
        ("lang:\n    ngrams_words: ~\n    stopwords_file:\n    database:", {}),
        ("lang: false\n    stopwords_file: false", {"lang": None}),
        (
            "lang: French\n    stemming: Yes\n    words: off",
            {"lang": "french", "stemming": True, "words": False},
        ),
        ("ngrams_words: 2\n    ngrams_chars: false", {"ngrams_words": 2, "ngrams_chars": ()}),
        ("stopwords: [no, on, null, 010, 1.50, y]", {"stopwords": ("no", "on", "null", "010", "1.50", "y")}),
        (
            "name: 2011-07-05\n    algorithm: bar\n    alpha: 0.9",
            {"name": "2011-07-05", "algorithm": "bar", "alpha": 0.9},
        ),
    ],
)
def test_settings_mean_what_was_typed(load, lines, settings):
    assert load(f"classifiers:\n  404:\n    {lines}").classifiers == (Declared("404", settings),)
    msgspec.convert(settings, Settings)


def test_classifiers_can_share_settings_by_anchor(load):
    config = load("classifiers:\n  a: &a {words: no, lang: dutch}\n  b: {<<: *a, words: yes}")
    assert config.classifiers[1].settings == {"words": True, "lang": "dutch"}


@pytest.mark.parametrize("password", ["007", "no", "1e3", "12:30"])
def test_a_password_that_looks_like_something_else(load, password):
    store = load(f"{DATABASE}      password: {password}").classifiers[0].store
    assert unquote(urlsplit(store).password) == password


@given(password=st.text(st.characters(exclude_categories=["C"]), min_size=1))
def test_any_password_gives_an_address_that_opens(tmp_path_factory, password):
    file = tmp_path_factory.getbasetemp() / "password.yaml"
    file.write_text(DATABASE + "      " + yaml.dump({"password": password}, default_style='"', width=10**6))
    store = load_config(str(file), {}).classifiers[0].store
    assert open_store(store)._engine.url.password == password


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("webservise: {port: 1}", "`webservise` in the file. Its keys are webservice, log, classifiers"),
        ("webservice: {port: http}", "`http` of port must be a whole number .* at most 65535"),
        ("log: {verbose: loud}", "`loud` of verbose must be true or false"),
        ("- a", "`key: value`"),
        ("classifiers: [a]", "`key: value`"),
        ("classifiers: {a: {steming: true}}", "`steming` in classifiers.a. Its keys are .*stemming"),
        ("classifiers: {a: {lang: klingon}}", "`klingon` of lang must be one of arabic"),
        ("classifiers: {a: {ngrams_chars: [2, 99]}}", "ngrams_chars must be .* at most 8, or a list"),
        ("classifiers: {a: {stopwords: [[a]]}}", "stopwords must be a list"),
        ("classifiers: {a: {stopwords_file: absent.txt}}", "absent.txt cannot be read"),
        ("classifiers: {a.b: }", "`a.b` must be up to 64 letters"),
        ("classifiers: {a: , A: }", "A is declared twice"),
        ("classifiers:\n  a:\n  a:", "line 3 is given twice"),
        ("classifiers: {a: {database: {dbms: oracle}}}", "`oracle` of dbms must be one of mongodb, mysql"),
        ("classifiers: {a: {database: {dbms: mysql}}}", "needs dbms .* and dbname"),
        ("classifiers: {a: {database: {dbms: mysql, dbname: d, password: hunter2}}}", "needs a username"),
        ("classifiers: {a: {database: {password: a,hunter2}}}", "unknown key in classifiers.a.database"),
        ("classifiers: {a: {database: 'mysql://me:hunter2@127.0.0.1/d'}}", "`key: value`"),
        (DATABASE + "      host: me:hunter2@127.0.0.1", "host must be a name"),
        (DATABASE + "      pasword: hunter2", "`pasword`"),
        (DATABASE + "      port: 1\n        password hunter2", "port must be"),
        (DATABASE + "      password: [hunter2]", "password must be text"),
        (DATABASE + "      password: @hunter2", "not YAML at line 7"),
        (DATABASE + "      password: *hunter2", "not YAML at line 7"),
        (DATABASE + "      password: !hunter2", "not YAML at line 7"),
        (DATABASE + "\tpassword: hunter2", "not YAML at line 7"),
    ],
)
def test_a_mistake_is_named_without_the_password(load, text, message):
    with pytest.raises(Invalid, match=f"config.yaml: .*{message}") as raised:
        load(text)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"absent\.yaml cannot be read"):
        load_config(str(tmp_path / "absent.yaml"), {})


def test_the_manual_has_every_variable_setting_and_key():
    manual = MANUAL.read_text("utf-8")
    parts = (config_file.WEBSERVICE, config_file.LOG, config_file.DATABASE, config_file.CLASSIFIER)
    names = [*VARIABLES, *(key for part in parts for key in part)]
    assert [name for name in names if not re.search(rf"[`.]{name}`", manual)] == []


@pytest.mark.parametrize(
    "text",
    [
        'log: {filepath: "\\U99999999"}',
        "log: " + "[" * 2000,
        DATABASE + '      password: "\\ud800"',
        'classifiers: {a: {stopwords_file: "\\0"}}',
        "classifiers: {a: {stopwords_file: ~nobody-at-all/words}}",
        "? [a]\n: b",
        "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)),
    ],
    ids=["escape", "nesting", "half a character", "null", "home folder", "list as key", "merges of merges"],
)
def test_odd_yaml_gets_a_message(load, text):
    with pytest.raises(Invalid, match=r"config\.yaml: "):
        load(text)


def test_a_merged_key_gives_way_to_the_section_s_own(load):
    config = load("classifiers:\n  a: &a {name: A, lang: english}\n  b: {<<: *a, name: B}")
    assert config == load("classifiers:\n  a: {name: A, lang: english}\n  b: {lang: english, name: B}")
