import re
import time

import pytest

from app.config import Config
from app.service.access.passwords import FREE_GUESSES
from app.web.application import create_app
from tests.support.calls import upload

PASSWORD = "correct hörse"
OWNER = {"Authorization": f"Bearer {PASSWORD}".encode().decode("latin-1")}

# Written out by hand, so that a new route has to be placed on purpose. Every other needs a managing key.
OPEN = {
    "GET /health",
    "GET /openapi.json",
    "GET /api",
    "GET /login",
    "POST /login",
    "POST /logout",
    "GET /static/x",
}
OWNER_ONLY = {"GET /", "GET /classifiers", "POST /classifiers"}
CLASSIFYING = {"POST C/classify", "POST C/text", "GET C/categories", "GET C/share", "POST C/uploads"}
CLASSIFYING |= {"GET C/uploads/x", "GET C/jobs/x", "GET C/jobs/x/result", "GET C/jobs", "POST C/share/leave"}
CLASSIFYING |= {"DELETE C/uploads/x", "GET C/jobs/x/results", "GET C/jobs/x/results/texts"}
TEACHING = {"POST C/documents", "PUT C/documents/x", "POST C/categories/x/documents", "POST C/train"}
TEACHING |= {"POST C/evaluate", "PUT C/review", "POST C/jobs/x/review"}
TEACHING |= {"POST C/checks", "PUT C/checks/x", "PUT C/results/texts/x", "PUT C/jobs/x/results/texts/x"}
TEACHING |= {"PUT C/checks/x/disagreements"}
TEACHING |= {"POST C/corrections", "DELETE C/corrections/x"}
TEACHING |= {"POST C/files", "PUT C/files/x/results/texts/x"}
TEACHING |= {
    "POST C/themes",
    "PUT C/themes",
    "PUT C/themes/x",
    "POST C/themes/x/split",
    "POST C/themes/merge",
}
MANAGERS_READ = {"GET C/keys", "GET C/settings", "GET C/damage"}


def instance(store, password=PASSWORD, **config):
    return create_app(Config(store=store, password=password, **config)).test_client()


@pytest.fixture
def locked(pets, folder_url):
    return instance(folder_url)


def key_for(client, scope, classifier="/classifiers/c"):
    return {
        "Authorization": "Bearer "
        + client.post(f"{classifier}/keys", json={"scope": scope}, headers=OWNER).json["key"]
    }


def routes(client):
    for rule in client.application.url_map.iter_rules():
        path = re.sub("<.*?>", "x", rule.rule.replace("<classifier>", "c"))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield f"{method} {path.replace('/classifiers/c', 'C')}", method, path


def test_no_route_is_left_open(locked):
    locked.post("/classifiers", json={"id": "other"}, headers=OWNER)
    callers = {scope: key_for(locked, scope) for scope in ("classify", "teach")}
    callers |= {"nobody": {}, "other's manager": key_for(locked, "manage", "/classifiers/other")}
    manager = key_for(locked, "manage")
    assert len(list(routes(locked))) > 50
    for name, method, path in routes(locked):
        reads = name.startswith("GET C") and name not in MANAGERS_READ
        admitted = {"nobody": False, "other's manager": False, "classify": name in CLASSIFYING}
        admitted["teach"] = name in CLASSIFYING | TEACHING or reads
        for caller, headers in callers.items():
            refused = locked.open(path, method=method, headers=headers).status_code in (401, 403)
            assert refused != (name in OPEN or admitted[caller]), f"{name} as {caller}"
        if name in OWNER_ONLY:
            assert locked.open(path, method=method, headers=manager).status_code == 403


@pytest.mark.parametrize(
    "request_",
    [
        {"environ_base": {"REMOTE_ADDR": "192.0.2.7"}},
        {"headers": {"Host": "rebound.example"}},
        {"headers": {"Host": "localhost.example:1337"}},
        {"headers": {"X-Forwarded-For": "192.0.2.7"}},
    ],
)
def test_without_a_password_only_this_computer_is_served(client, pets, request_):
    for _, method, path in routes(client):
        assert client.open(path, method=method, **request_).status_code == 403
    assert client.get(pets, headers={"Host": "[::1]:1337"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_sites_page_cannot_write(client, pets, headers):
    assert client.delete(pets, headers=headers).status_code == 403
    assert client.delete(pets, headers={"Origin": "http://localhost"}).status_code == 200


def test_only_listed_origins_may_call(pets, folder_url):
    client = instance(folder_url, origins=("https://shop.example",))
    for origin, allowed in (("https://shop.example", True), ("https://other.example", False)):
        headers = {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
        assert (
            "Access-Control-Allow-Origin" in client.options(f"{pets}/classify", headers=headers).headers
        ) == allowed
        reply = client.post(f"{pets}/classify", json={"text": "cat"}, headers=headers | OWNER)
        assert reply.status_code == (200 if allowed else 403)


def test_a_cookie_holds_on_every_instance_until_sign_out_or_a_new_password(locked, folder_url):
    browser = {"Accept": "text/html"}
    assert locked.get("/classifiers/c?x=1", headers=browser).location == "/login?next=/classifiers/c?x%3D1"
    reply = locked.post(
        "/login",
        data={"password": PASSWORD, "next": "//other.example"},
        headers=browser,
        base_url="https://localhost",
    )
    assert reply.location == "/"
    assert all(flag in reply.headers["Set-Cookie"] for flag in ("Secure", "HttpOnly", "SameSite=Lax"))
    token = locked.get_cookie("sortwell").value

    def status(client):
        client.set_cookie("sortwell", token)
        return client.get("/classifiers").status_code

    assert status(instance(folder_url)) == 200
    assert status(instance(folder_url, "a new password")) == 401
    locked.post("/logout")
    assert status(locked) == status(instance(folder_url)) == 401


def test_wrong_guesses_are_slowed_across_instances(folder_url, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    for _ in range(FREE_GUESSES):
        assert instance(folder_url).post("/login", json={"password": "guess"}).status_code == 401
    slowed = instance(folder_url).get("/classifiers", headers=OWNER)
    assert (slowed.status_code, slowed.headers["Retry-After"]) == (429, "1")
    elsewhere = {"REMOTE_ADDR": "192.0.2.7"}
    assert instance(folder_url).get("/classifiers", headers=OWNER, environ_base=elsewhere).status_code == 200
    now += 2
    assert instance(folder_url).get("/classifiers", headers=OWNER).status_code == 200


def test_a_key_is_stored_hashed_and_can_be_revoked(locked, tmp_path):
    made = locked.post("/classifiers/c/keys", json={"name": "shop"}, headers=OWNER).json
    secret = made["key"].rpartition(".")[2].encode()
    assert not any(secret in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert "key" not in locked.get("/classifiers/c/keys", headers=OWNER).json[0]
    assert locked.get(made["share_href"]).status_code == 200
    locked.delete(made["href"], headers=OWNER)
    assert locked.get(made["share_href"]).status_code == 401


@pytest.mark.parametrize("accept", ["application/json", "text/html"])
def test_a_classifying_key_learns_nothing_of_the_examples(locked, accept):
    def explained(headers):
        return locked.post(
            "/classifiers/c/classify?explain=1",
            json={"text": "cat purrs"},
            headers=headers | {"Accept": accept},
        ).text

    key = key_for(locked, "classify")
    assert "sofa" in explained(OWNER)
    assert "purrs" in explained(key)
    assert "sofa" not in explained(key)
    assert (
        "source"
        not in upload(
            locked, "/classifiers/c/classify", "text\nthe cat purrs on the sofa\n", headers=key
        ).json[0]
    )


def sent_by(client, headers):
    """The ids of an upload, and of the job that has sorted it."""
    sheet = "text,name\nprivate words,Ada\n"
    staged = upload(client, "/classifiers/c/uploads", sheet, headers=headers).json["id"]
    page = headers | {"Accept": "text/html"}
    job = client.post("/classifiers/c/classify", data={"upload": staged}, headers=page).location
    while client.get(job, headers=OWNER).json["state"] == "running":
        pass
    return staged, job.rpartition("/")[2]


def calls_on_a_file(client, headers, staged, job):
    """The status of each call that takes the id of an upload or a job, and that this key's scope allows."""
    calls = [
        (method, path.replace("/jobs/x", f"/jobs/{job}").replace("/uploads/x", f"/uploads/{staged}"), {})
        for _, method, path in routes(client)
        if "/jobs/x" in path or "/uploads/x" in path
    ]
    for name in ("classify", "text", "documents", "categories/cats/documents", "evaluate"):
        calls.append(("POST", f"/classifiers/c/{name}", {"data": {"upload": staged}}))
    calls.append(("POST", "/classifiers/c/checks", {"json": {"job": job}}))
    calls.sort(key=lambda call: call[0] == "DELETE")
    statuses = {
        f"{method} {path}": client.open(path, method=method, headers=headers, **body).status_code
        for method, path, body in calls
    }
    return {call: status for call, status in statuses.items() if status != 403}


@pytest.mark.parametrize("sender", ["owner", "classify", "teach"])
@pytest.mark.parametrize("scope", ["classify", "teach"])
def test_the_upload_or_job_of_another_is_unknown(locked, sender, scope):
    theirs, key = OWNER if sender == "owner" else key_for(locked, sender), key_for(locked, scope)
    staged, job = sent_by(locked, theirs)
    statuses = calls_on_a_file(locked, key, staged, job)
    assert len(statuses) >= 8
    assert statuses == dict.fromkeys(statuses, 404)
    assert locked.get("/classifiers/c/jobs", headers=key).json == []
    for reader in (theirs, key_for(locked, "manage"), OWNER):
        assert [each["id"] for each in locked.get("/classifiers/c/jobs", headers=reader).json] == [job]
        assert "Ada" in locked.get(f"/classifiers/c/uploads/{staged}", headers=reader).text
        assert "Ada" in locked.get(f"/classifiers/c/jobs/{job}/result", headers=reader).text
    assert locked.delete(f"/classifiers/c/uploads/{staged}", headers=theirs).status_code == 200


def test_a_link_keeps_each_browsers_files_apart(locked, folder_url):
    link, other = (locked.post("/classifiers/c/keys", json={}, headers=OWNER).json for _ in range(2))
    first, second = instance(folder_url), instance(folder_url)
    for browser in (first, second):
        browser.get(link["share_href"], headers={"Accept": "text/html"})
    staged, job = sent_by(first, {})
    assert first.get(f"/classifiers/c/jobs/{job}/result").status_code == 200
    assert set(calls_on_a_file(second, {}, staged, job).values()) == {404}
    first.get(other["share_href"], headers={"Accept": "text/html"})
    assert set(calls_on_a_file(first, {}, staged, job).values()) == {404}
