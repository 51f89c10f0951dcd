"""A colleague with a link and a phone."""

import time

import openpyxl
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from app.config import Config
from app.jobs import state as jobs
from app.records.ids import new_id
from app.records.imports import ReadOptions
from app.service.classifiers import open_classifier
from app.service.installation import Installation
from tests.sorting.support import FILES, TEXTS
from tests.support.serving import serving

C = "/classifiers/help"
SHEET = {
    "name": "week.csv",
    "mimeType": "text/csv",
    "buffer": b"text\n" + b"Where is my parcel\n" * 1500,
}
PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture
def site(folder_url):
    with serving(folder_url, SORTWELL_PASSWORD="secret") as address:
        yield address


@pytest.fixture
def owner(page):
    page.request.post("/login", data={"password": "secret"})
    assert page.request.post("/classifiers", data={"id": "help", "example": True, "algorithm": "linear"}).ok
    return page


def link_from(owner, ability, name):
    owner.goto(f"{C}/use")
    expect(owner.get_by_text("work on this computer only")).to_be_visible()
    owner.get_by_label("Who or what is it for?").fill(name)
    owner.get_by_label("What it may do").select_option(label=ability)
    owner.get_by_role("button", name="Make a key").click()
    return owner.locator("#share-link").inner_text()


def test_two_colleagues_label_together(site, owner, open_page, accessible):
    owner.request.post(f"{C}/documents", data=[{"text": text} for text in TEXTS])
    link, shown = link_from(owner, "Classify and teach", "Support"), []
    for _ in range(2):
        phone = open_page(site, **PHONE)
        phone.goto(link)
        expect(phone.get_by_text("Labelling as Support")).to_be_visible()
        expect(phone.get_by_role("button", name="Billing").first).to_be_visible()
        shown.append({text for text in TEXTS if text in phone.locator("main").inner_text()})
    assert all(shown)
    assert shown[0].isdisjoint(shown[1])
    assert "key=" not in phone.url
    accessible(phone)

    with phone.expect_response(lambda reply: reply.request.method == "PUT"):
        phone.get_by_role("button", name="Billing").first.click()
    [labelled] = [each for each in owner.request.get(f"{C}/documents?limit=200").json() if "labeller" in each]
    assert (labelled["labeller"], labelled["text"] in shown[1]) == ("Support", True)

    expect(phone.get_by_role("link", name="Settings")).to_have_count(0)
    phone.get_by_role("link", name="Try a text").click()
    phone.get_by_label("Paste or type a text").fill("I was charged twice")
    expect(phone.locator("#answer")).to_contain_text("Billing")
    accessible(phone)


def test_a_share_link_sorts_a_workbook_that_is_found_again_later(
    site, owner, open_page, accessible, tmp_path
):
    link, phone = link_from(owner, "Classify only", "Finance"), open_page(site, **PHONE)
    phone.goto(link)
    phone.locator("#sort-files input[name=file]").set_input_files(FILES / "sort-formulas.xlsx")
    expect(phone.get_by_label("Excel")).to_be_checked()
    accessible(phone)
    phone.get_by_role("button", name="Sort 12 rows").click()
    expect(phone.get_by_role("heading", name="Sorted 12 rows")).to_be_visible()
    expect(phone.locator("main")).not_to_contain_text("examples")
    accessible(phone)

    phone.goto(link)
    with phone.expect_download() as download:
        phone.get_by_role("link", name="Download").click()
    accessible(phone)
    download.value.save_as(tmp_path / "back.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "back.xlsx")["Messages"]
    assert (sheet["F2"].value, sheet["I2"].value) == ("=D2*(1+E2)", "Billing")


def test_a_jobs_page_recovers_from_a_failed_poll(owner, folder_url):
    classifier = open_classifier(Installation(Config(store=folder_url)).catalog, "help")
    task = jobs.Sort(new_id(), ReadOptions(), "csv", 1, people=True)
    running = jobs.Job(id=new_id(), task=task, state="running", expires=time.time() + 600)
    record = jobs.save(classifier, running, None)
    owner.goto(f"{C}/jobs/{running.id}")
    with owner.expect_response(lambda reply: reply.status == 429):
        owner.route(f"**/jobs/{running.id}", lambda route: route.fulfill(status=429, body=""), times=1)
    jobs.save(classifier, replace(running, state="failed", error="The file has no rows."), record)
    expect(owner.get_by_text("The file has no rows.")).to_be_visible()


def test_a_slow_download_shows_the_time_left_and_then_begins_by_itself(owner, folder_url):
    classifier = open_classifier(Installation(Config(store=folder_url)).catalog, "help")
    file = owner.request.post(f"{C}/files", multipart={"file": SHEET, "guess": "true"}).json()
    assert owner.request.get(f"{file['href']}/download").ok
    written = (
        jobs.load(classifier, each.key.rpartition("/")[2])
        for each in classifier.store.list(classifier.key("tmp", "jobs/"))
    )
    [record] = (each for each in written if isinstance(each.job.task, jobs.Resort) and each.job.task.format)
    finished, running = record.job, replace(record.job, state="running", expires=time.time() + 600)

    record = jobs.save(classifier, replace(running, progress=0.1), record)
    owner.goto(f"{C}/jobs/{running.id}")
    expect(owner.locator("#job")).not_to_contain_text("About")
    record = jobs.save(classifier, replace(running, progress=0.9), record)
    expect(owner.locator("#job")).to_contain_text("About 5 seconds left.")
    with owner.expect_download() as download:
        jobs.save(classifier, finished, record)
    assert download.value.suggested_filename == "week-sorted.csv"


def test_a_revoked_colleague_is_told_so_and_not_asked_for_the_password(site, owner, open_page, accessible):
    owner.request.post(f"{C}/documents", data=[{"text": text} for text in TEXTS])
    link, phone = link_from(owner, "Classify and teach", "Support"), open_page(site, **PHONE)
    phone.goto(link)
    expect(phone.get_by_role("button", name="Billing").first).to_be_visible()
    owner.get_by_role("button", name="Revoke").click()
    expect(owner.locator("#keys li")).to_have_count(0)
    phone.get_by_role("button", name="Billing").first.click()
    expect(phone.locator("main")).to_contain_text("has been revoked")
    for address in (phone.url, link):
        phone.goto(address)
        expect(phone.locator("main")).to_contain_text("has been revoked")
        assert phone.locator("a[href]:not(.skip)").all_inner_texts() == ["sign in"]
    accessible(phone)
