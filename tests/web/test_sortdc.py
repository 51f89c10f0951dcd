"""What a client and a configuration file written for SortDC expect."""

import json
from xml.etree import ElementTree

import pytest

from app.config import load_config
from app.web.application import create_app
from tests.support.calls import counts

XML = {"Accept": "application/xml"}


@pytest.fixture
def topics(client):
    client.post("/classifiers", json={"id": "topics", "algorithm": "sortdc"})
    for body in (
        '<document id="d1"><category id="sport"/><text>goal</text><html>&lt;p&gt;goal match&lt;/p&gt;</html>'
        '<tokens><token count="2">team</token></tokens></document>',
        '<document id="d2"><category id="politics"/><text>vote team match match</text></document>',
    ):
        reply = client.post(
            "/classifiers/topics/documents", data=body, content_type="application/xml", headers=XML
        )
        assert reply.status_code == 201
    return "/classifiers/topics"


def likelihoods(client, classifier, text):
    reply = client.get(f"{classifier}/categories", data=text, content_type="text/plain")
    return {each["id"]: each["likelihood"] for each in reply.json}


def test_the_three_contents_add_up(client, topics):
    assert client.get(f"{topics}/documents/d1").json["tokens"] == {"goal": 2, "match": 1, "team": 2}
    document = ElementTree.fromstring(client.get(f"{topics}/documents/d1", headers=XML).data)
    assert document.attrib == {"id": "d1", "href": f"http://localhost{topics}/documents/d1"}
    assert document.find("category").get("id") == "sport"
    assert {token.text: token.get("count") for token in document.find("tokens")} == {
        "goal": "2",
        "match": "1",
        "team": "2",
    }


def test_a_get_with_a_body_gives_equation_5_and_follows_every_change(client, topics):
    # sport has all of “goal” and a third of “match”; “unknown” does not count.
    assert likelihoods(client, topics, "goal match unknown") == pytest.approx(
        {"sport": 2 / 3, "politics": 1 / 3}
    )
    client.put(f"{topics}/documents/d2", data="vote goal goal", content_type="text/plain")
    assert likelihoods(client, topics, "goal match") == pytest.approx({"sport": 3 / 4, "politics": 1 / 4})
    reply = client.get(
        f"{topics}/categories",
        data="<document><text>vote</text></document>",
        content_type="text/xml",
        headers=XML,
    )
    root = ElementTree.fromstring(reply.data)
    assert [(each.get("id"), float(each.findtext("likelihood"))) for each in root] == [
        ("politics", 1),
        ("sport", 0),
    ]
    assert client.get(f"{topics}/categories", json={"tokens": {"vote": 1}}).json[0]["id"] == "politics"
    assert client.get(f"{topics}/categories", content_type="text/plain").status_code == 400


def test_a_tokenizer_setting_retrains(client, topics):
    assert likelihoods(client, topics, "votes goal")["politics"] == 0
    client.put(topics, json={"stemming": True, "lang": "english"})
    assert likelihoods(client, topics, "votes goal")["politics"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("path", "root", "ids"),
    [
        ("/classifiers", "classifiers", ["topics"]),
        ("/classifiers/topics/documents", "documents", ["d1", "d2"]),
        ("/classifiers/topics/categories", "categories", ["politics", "sport"]),
        ("/classifiers/topics/categories/sport/documents", "documents", ["d1"]),
    ],
)
def test_lists_in_xml_lead_to_their_items(client, topics, path, root, ids):
    listed = ElementTree.fromstring(client.get(path, headers=XML).data)
    assert (listed.tag, [each.get("id") for each in listed]) == (root, ids)
    for each in listed:
        item = ElementTree.fromstring(client.get(each.get("href"), headers=XML).data)
        assert (item.tag, item.get("id")) == (each.tag, each.get("id"))


def test_text_stays_text_in_xml(client, topics):
    name = '<b a="1">&\n'
    href = client.post(f"{topics}/documents", json={"text": "]]>\r\x07<x/>", "category": name + "z"}).json[
        "href"
    ]
    document = ElementTree.fromstring(client.get(href, headers=XML).data)
    assert (document.find("category").get("id"), document.findtext("text")) == (name + "z", "]]>\r␇<x/>")


@pytest.mark.parametrize(
    "body",
    [
        '<!DOCTYPE d [<!ENTITY e "boom">]><document><text>&e;</text></document>',
        "<!DOCTYPE document><document><text>a</text></document>",
        "<document><text>a</document>",
        '<document><tokens><token count="many">a</token></tokens></document>',
    ],
)
def test_bad_xml_is_refused_in_xml(client, topics, body):
    reply = client.post(f"{topics}/documents", data=body, content_type="application/xml", headers=XML)
    assert (reply.status_code, reply.mimetype) == (400, "application/problem+xml")
    assert ElementTree.fromstring(reply.data).findtext("{urn:ietf:rfc:7807}detail")
    assert counts(client, topics) == {"politics": 1, "sport": 1}


def test_the_configuration_file_declares_classifiers_with_their_own_database(
    tmp_path, folder_url, mongodb_url
):
    port, database = mongodb_url.rpartition(":")[2].split("/")
    file, log = tmp_path / "config.yaml", tmp_path / "sortdc.log"

    def start(settings):
        file.write_text(
            f"log: {{filepath: '{log}'}}\nclassifiers:\n  languages:\n    {settings}\n"
            f"    database: {{dbms: mongodb, dbname: {database}, host: 127.0.0.1, port: {port}}}\n"
        )
        return create_app(load_config(str(file), {"SORTWELL_STORE": folder_url})).test_client()

    client = start("words_min_length: 4")
    [declared] = client.get("/classifiers").json
    assert (declared["algorithm"], declared["words_min_length"], declared["read_only"]) == (
        "sortdc",
        4,
        ["words_min_length"],
    )
    assert client.put("/classifiers/languages", json={"words_min_length": 1}).status_code == 409
    assert client.put("/classifiers/languages", json={"name": "Tongues"}).status_code == 200
    client.post(
        "/classifiers/languages/categories/french/documents", data="bonjour", content_type="text/plain"
    )
    assert not list(tmp_path.glob("store/**/*"))
    assert json.loads(log.read_text().splitlines()[-1])["status"] == 201
    assert "bonjour" not in log.read_text()

    shown = start("stemming: true").get("/classifiers/languages").json
    assert [shown[key] for key in ("name", "documents", "stemming", "words_min_length")] == [
        "Tongues",
        1,
        True,
        None,
    ]
