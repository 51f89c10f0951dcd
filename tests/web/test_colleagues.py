"""Links for colleagues, labelling together, and the list of jobs."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.config import Config
from app.service import team
from app.web.application import create_app
from app.web.views import imports
from tests.support.calls import upload

C = "/classifiers/c"
OWNER = {"Authorization": "Bearer secret"}
PAGE = {"Accept": "text/html"}
PILE = [{"id": f"u{n}", "text": f"a pet number {n} {'purrs' if n % 2 else 'barks'}"} for n in range(30)]


@pytest.fixture
def browser(client, pets, folder_url):
    """Makes a browser, each on an instance of its own."""
    client.post(f"{C}/documents", json=PILE)
    return lambda: create_app(Config(store=folder_url, password="secret")).test_client()


def new_key(client, scope, name=""):
    return client.post(f"{C}/keys", json={"scope": scope, "name": name}).json


def following(browser, key):
    visitor = browser()
    assert visitor.get(key["share_href"], headers=PAGE, follow_redirects=True).status_code == 200
    return visitor


def offered(visitor, **options):
    return {each["id"] for each in visitor.get(f"{C}/review/uncategorised?limit=60", **options).json}


def test_a_teaching_link_opens_one_classifier_until_it_is_revoked(client, browser):
    key, anna = new_key(client, "teach", "Anna"), browser()
    assert anna.get(key["share_href"], headers=PAGE).location == f"{C}/review"
    assert "Labelling as <bdi>Anna" in anna.get(C, headers=PAGE, follow_redirects=True).text
    assert anna.delete(f"{C}/documents/u0").status_code == 403
    assert anna.get("/classifiers").status_code == 401
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert anna.put(f"{C}/documents/u0", json={"category": "cats"}, headers=elsewhere).status_code == 403
    anna.get(new_key(client, "classify")["share_href"], headers=PAGE)
    assert anna.get(C).status_code == 200
    client.delete(key["href"])
    assert "revoked" in anna.get(C).json["detail"]


def test_signing_out_forgets_the_key(client, browser):
    anna = following(browser, new_key(client, "teach"))
    anna.post(f"{C}/share/leave")
    assert anna.get(C).status_code == 401


def test_each_label_records_the_name_of_the_key(client, browser, monkeypatch):
    anna = following(browser, new_key(client, "teach", "Anna"))
    anna.put(f"{C}/documents/u0", json={"category": "dogs"})
    assert (
        anna.post(f"{C}/documents", json={"text": "a new cat", "category": "cats"}).json["labeller"] == "Anna"
    )
    monkeypatch.setattr(imports, "_SMALL_BYTES", 0)
    upload(anna, f"{C}/documents", f"text,category\nfrom a job,cats\n{PILE[1]['text']},cats\nto label,\n")

    def labellers():
        found = client.get(f"{C}/documents").json
        return {each["text"]: each["labeller"] for each in found if "labeller" in each}

    assert labellers() == dict.fromkeys([PILE[0]["text"], PILE[1]["text"], "a new cat", "from a job"], "Anna")
    client.put(f"{C}/documents/u0", json={"category": "cats"})
    client.put(f"{C}/categories/cats", json={"id": "dogs"})
    assert labellers() == dict.fromkeys([PILE[1]["text"], "a new cat", "from a job"], "Anna")


def test_a_team_is_never_shown_the_same_text(client, browser):
    shared, bearer = new_key(client, "teach", "Team"), new_key(client, "teach", "Script")["key"]
    people = [following(browser, shared) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        offers = list(pool.map(offered, people))
    offers.append(offered(browser(), headers={"Authorization": f"Bearer {bearer}"}))
    assert all(offers)
    assert sum(map(len, offers)) == len(set().union(*offers))
    assert offered(people[0]).isdisjoint(offers[1] | offers[2])
    assert len(offered(browser(), headers=OWNER)) == len(PILE)


def test_a_text_that_changes_after_one_person_asked_is_not_offered_to_the_next(client, browser):
    key, queue = new_key(client, "teach"), f"{C}/review/uncategorised?wait=0&limit="
    labelled, edited, *_ = (each["id"] for each in client.get(f"{queue}8").json)
    client.put(f"{C}/documents/{labelled}", json={"category": "cats"})
    client.put(f"{C}/documents/{edited}", json={"text": "a new wording"})
    shown = following(browser, key).get(f"{queue}6").json
    assert labelled not in [each["id"] for each in shown]
    assert all(each["text"] == client.get(f"{C}/documents/{each['id']}").json["text"] for each in shown)


def test_a_latecomer_is_told_that_the_others_hold_the_texts(client, browser):
    key = new_key(client, "teach")
    while offered(latecomer := following(browser, key)):
        pass
    page = latecomer.get(f"{C}/review/uncategorised", headers={"Accept": "text/html"})
    assert "Your colleagues have the rest" in page.text


def test_the_texts_of_someone_who_has_left_go_to_the_others(client, browser, monkeypatch):
    key = new_key(client, "teach")
    monkeypatch.setattr(team, "CLAIM_SECONDS", 0)
    assert offered(following(browser, key)) == offered(following(browser, key)) != set()


def test_jobs_are_listed_and_a_share_links_visitors_see_only_their_own(client, browser):
    key = new_key(client, "classify")
    anna, ben = following(browser, key), following(browser, key)
    for visitor, name in [(client, "owner.csv"), (anna, "anna.csv")]:
        form = {"file": (io.BytesIO(b"text\nthe cat purrs on the sofa\n"), name)}
        assert visitor.post(f"{C}/classify", data=form, headers=PAGE).status_code == 303
    assert [job["name"] for job in client.get(f"{C}/jobs").json] == ["anna.csv", "owner.csv"]
    assert [job["name"] for job in anna.get(f"{C}/jobs").json] == ["anna.csv"]
    assert ben.get(f"{C}/jobs").json == []
    assert "owner.csv" in client.get(f"{C}/files", headers=PAGE).text


@pytest.mark.parametrize(
    ("host", "local"), [("127.0.0.1:1337", True), ("localhost", True), ("desk:1337", False)]
)
def test_the_page_says_when_a_link_works_here_only(browser, host, local):
    owner, options = browser(), {"base_url": f"http://{host}", "headers": OWNER}
    assert owner.post(f"{C}/keys", json={}, **options).json["local_only"] is local
    page = owner.get(f"{C}/use", base_url=options["base_url"], headers=OWNER | PAGE).text
    assert ("this computer only" in page, "--host 0.0.0.0" in page) == (local, local)
