"""Ordinary steps after which a share is easily wrong, each with the true one."""

import random

import pytest

from benchmarks.simulation.runs import KINDS, run
from tests.support.calls import upload
from tests.support.missing import long, sized
from tests.web.test_files import keep, undo_link
from tests.web.test_results import counts, rows_of, sheet, sort

SOUNDS = {"cats": "the cat purrs", "dogs": "the dog barks", "owls": "the owl hoots", "foxes": "the fox barks"}


def rows(start=0, **sizes):
    texts = [f"{SOUNDS[name]} {start + number}" for name, size in sizes.items() for number in range(size)]
    random.Random(0).shuffle(texts)
    return [{"text": text} for text in texts]


def kind(text):
    return next(name for name, sound in SOUNDS.items() if text.startswith(sound))


def draw(client, classifier, **wanted):
    return client.post(f"{classifier}/checks", json={"seed": 1, **wanted}).json


def answer(client, classifier, check, merged=None):
    """As a person would, with the categories that there are."""
    names = {each["id"] for each in client.get(f"{classifier}/categories").json}
    answers = [
        {
            "id": each["id"],
            "categories": [*{(merged or {}).get(kind(each["text"]), kind(each["text"]))} & names],
        }
        for each in check["documents"]
    ]
    assert client.put(check["href"], json={"answers": answers}).json["refused"] == []


def estimates(client, url):
    return counts(client.get(f"{url}/results").json, "estimate")


def holds(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"] < estimate["low"] + 0.3


@pytest.mark.parametrize("way", ["array", "singly", "posted file", "kept file", "sorted file"])
def test_every_repeat_counts(client, pets, way):
    listed, url = rows(dogs=10) + rows(cats=1) * 90, pets
    if way == "sorted file":
        url = sort(client, pets, listed)
    elif way.endswith("file"):
        for _ in range(2):
            upload(client, f"{pets}/{'files' if way == 'kept file' else 'documents'}", sheet(listed))
    else:
        for body in listed if way == "singly" else [listed, listed]:
            client.post(f"{pets}/documents", json=body)
    figures = client.get(f"{url}/results").json
    assert (figures["documents"], counts(figures, "share")["cats"]) == (100, 0.9)
    if url == pets:
        assert counts(client.get(f"{pets}/split").json) == counts(figures)


def test_a_check_corrects_nothing_after_a_new_category_until_it_is_looked_over(client, pets):
    keep(client, pets, sheet(rows(cats=300, dogs=150, owls=150)))
    answer(client, pets, check := draw(client, pets))
    assert holds(estimates(client, pets)[None], 0.25)
    client.post(f"{pets}/categories", json={"id": "owls"})
    assert set(estimates(client, pets).values()) == {None}
    report = client.get(f"{pets}/report").json
    assert (report["check_due"], report["check"]) == ("categories", None)
    shown = client.get(check["href"]).json["documents"]
    assert all(each["outdated"] and each["categories"] is not None for each in shown)
    answer(client, pets, check | {"documents": shown[:99]})
    assert client.get(f"{pets}/results").json["outdated_check"] == check["id"]
    answer(client, pets, check)
    assert holds(estimates(client, pets)["owls"], 0.25)
    assert client.get(f"{pets}/report").json["check_due"] is None


@pytest.mark.parametrize("answered", ["before", "during"])
def test_undoing_a_merge_outdates_only_the_answers_that_were_given_during_it(client, pets, answered):
    client.post(f"{pets}/documents", json=[each | {"category": "owls"} for each in rows(900, owls=4)])
    keep(client, pets, sheet(rows(cats=300, dogs=150, owls=150)))
    check = draw(client, pets)
    if answered == "before":
        answer(client, pets, check)
    merge = client.put(f"{pets}/categories/owls", json={"id": "dogs"})
    if answered == "during":
        answer(client, pets, check, {"owls": "dogs"})
    assert holds(estimates(client, pets)["dogs"], 0.5)
    client.delete(undo_link(merge))
    if answered == "during":
        assert set(estimates(client, pets).values()) == {None}
        answer(client, pets, check)
    assert all(holds(estimates(client, pets)[name], 0.25) for name in ("dogs", "owls"))


@pytest.mark.parametrize("source", ["file", "job"])
def test_rows_that_were_known_before_are_not_corrected(client, pets, source):
    seen = rows(cats=340, dogs=150)
    client.post(f"{pets}/documents", json=[each | {"category": kind(each["text"])} for each in seen])
    listed = seen + rows(1000, cats=10, foxes=200)  # the model takes foxes for dogs
    url = keep(client, pets, sheet(listed)) if source == "file" else sort(client, pets, listed)
    answer(client, pets, check := draw(client, pets, **{source: url.rpartition("/")[2]}))
    assert check["population"] == 210
    assert holds(dogs := estimates(client, url)["dogs"], 150 / 700)
    assert dogs["value"] == pytest.approx(0.214, abs=0.005)


def test_mistakes_that_people_find_move_the_figure_and_its_range_closes(client, pets):
    file = keep(client, pets, sheet(rows(cats=493, dogs=493, foxes=14)))
    checks = (draw(client, pets, seed=seed, size=50) for seed in range(20))
    answer(
        client,
        pets,
        next(it for it in checks if "foxes" not in {kind(each["text"]) for each in it["documents"]}),
    )
    before = estimates(client, file)
    for each in client.get(f"{file}/results/texts?category=dogs&q=fox").json:
        client.put(f"{file}/results/texts/{each['row']}", json={"categories": []})
    after = estimates(client, file)
    assert (before["dogs"]["value"], before[None]["low"]) == (0.507, 0)
    assert (after["dogs"]["value"], after[None]["value"], after[None]["low"]) == (0.493, 0.014, 0.014)
    listed = client.get(f"{pets}/documents?uncategorised=true&limit=1000").json
    client.put(
        f"{pets}/review",
        json={"answers": [{"id": it["id"], "categories": [kind(it["text"])]} for it in listed]},
    )
    assert estimates(client, file)["dogs"] == {"value": 0.493, "low": 0.493, "high": 0.493}


@pytest.mark.parametrize("source", ["file", "job"])
def test_the_most_votes_decide_a_files_rows(client, pets, source):
    listed = rows(owls=1) * 50 + rows(cats=5)
    url = keep(client, pets, sheet(listed)) if source == "file" else sort(client, pets, listed)
    client.post(
        f"{pets}/documents", json=[listed[0] | {"category": name} for name in ["cats"] * 30 + ["dogs"]]
    )
    assert counts(client.get(f"{url}/results").json)["cats"] == 55
    assert {
        each["category"]
        for each in rows_of(client.get(f"{url}/{'download' if source == 'file' else 'result'}"))
    } == {"cats"}


@pytest.mark.parametrize("first", ["documents", "files"])
@pytest.mark.parametrize(("second", "fields"), [("files", {}), ("files", {"field_column": "sent"})])
def test_adding_the_rows_again_with_a_date_only_adds_the_chart(client, pets, first, second, fields):
    listed = rows(cats=200, dogs=100, foxes=60) + rows(cats=20) * 2
    upload(client, f"{pets}/{first}", sheet(listed))
    answer(client, pets, draw(client, pets))
    before = client.get(f"{pets}/results").json
    dated = [each | {"sent": f"2026-0{1 + at % 4}-{1 + at % 27:02}"} for at, each in enumerate(listed)]
    upload(client, f"{pets}/{second}", sheet(dated), **fields)
    after = client.get(f"{pets}/results?by=sent").json
    assert [after[name] for name in ("documents", "labelled", "check")] == [
        before[name] for name in ("documents", "labelled", "check")
    ]
    for name, estimate in counts(before, "estimate").items():
        assert counts(after, "estimate")[name] == pytest.approx(estimate, abs=0.002)
    assert [each["documents"] for each in after["breakdown"]["groups"]] == [100] * 4


@pytest.mark.parametrize("route", ["documents", "files"])
def test_a_text_that_is_edited_while_it_is_labelled_stays(client, pets, route):
    listed = rows(dogs=10) + rows(cats=1) * 5
    upload(client, f"{pets}/{route}", sheet(listed))
    [document] = client.get(f"{pets}/documents?q=cat&uncategorised=true").json
    client.put(document["href"], json={"text": "a tiger growls", "category": "cats"})
    for _ in range(2):
        figures = client.get(f"{pets}/results").json
        assert (figures["documents"], counts(figures, "labelled")["cats"]) == (15, 5)
        upload(client, f"{pets}/{route}", sheet(listed))


def test_none_of_these_is_no_word_against_a_newer_category(client, pets):
    file = keep(client, pets, sheet(rows(cats=100, dogs=100, owls=150)))
    listed = client.get(f"{file}/results/texts?q=owl&limit=40").json
    client.put(f"{pets}/review", json={"answers": [{"id": each["id"], "categories": []} for each in listed]})
    assert counts(client.get(f"{file}/results").json)[None] == 150
    client.post(f"{pets}/documents", json=[each | {"category": "owls"} for each in rows(900, owls=4)])
    assert counts(client.get(f"{file}/results").json)["owls"] == 150
    assert client.post(f"{pets}/classify", json={"text": listed[0]["text"]}).json["categories"] == ["owls"]
    client.put(f"{pets}/review", json={"answers": [{"id": listed[0]["id"], "categories": []}]})
    assert client.post(f"{pets}/classify", json={"text": listed[0]["text"]}).json["source"] == "person"


def test_a_breakdown_has_ranges_and_says_which_differences_are_more_than_chance(client, pets):
    mixes = {"2026-01": (250, 250), "2026-02": (255, 245), "2026-03": (60, 440)}
    listed = [
        each | {"sent": f"{month}-20"}
        for at, (month, (cats, dogs)) in enumerate(mixes.items())
        for each in rows(1000 * at, cats=cats, dogs=dogs)
    ]
    file = keep(client, pets, sheet(listed))
    assert client.get(f"{file}/results?by=sent").json["breakdown"]["groups"][1]["differences"] == {}
    answer(client, pets, draw(client, pets))
    groups = client.get(f"{file}/results?by=sent").json["breakdown"]["groups"]
    assert all(holds(each["estimates"]["cats"], mixes[each["value"]][0] / 500) for each in groups)
    assert [(each["against"], each["differences"]["cats"]["beyond_chance"]) for each in groups[1:]] == [
        ("2026-01", False),
        ("2026-02", True),
    ]
    first = client.get(f"{file}/results?by=sent&against=2026-03").json["breakdown"]["groups"][0]
    assert first["differences"]["cats"]["value"] == pytest.approx(0.38)


def test_amounts_are_read_by_their_column_and_asked_about_if_ambiguous(client, pets):
    def groups(amounts, query=""):
        listed = [each | {"paid": amount} for each, amount in zip(rows(cats=3), amounts, strict=True)]
        reply = client.get(f"{keep(client, pets, sheet(listed))}/results?by=paid{query}").json
        return (
            [each["value"] for each in reply["breakdown"]["groups"]]
            if "breakdown" in reply
            else reply["options"]
        )

    assert groups(["2", "0,125", "1,5"]) == ["0,125", "1,5", "2"]
    assert groups(["2", "1,250", "3"]) == ["decimals"]
    assert groups(["2", "1,250", "3"], "&decimals=comma") == ["1,250", "2", "3"]


def test_an_older_label_takes_only_the_newer_of_several_categories(client, pets):
    client.put(pets, json={"multi_label": True})
    [row] = rows(cats=1)
    file = keep(client, pets, sheet([row]))
    client.post(f"{pets}/documents", json=row | {"none": True})
    client.post(f"{pets}/categories", json={"id": "owls"})
    client.post(f"{pets}/rules", json=[{"contains": "purrs", "category": each} for each in ("cats", "owls")])
    assert client.post(f"{pets}/classify", json=row).json["categories"] == ["owls"]
    assert client.get(f"{file}/results/texts").json[0]["categories"] == ["owls"]


# Together they have every step and every setting of the other kinds.
BROADEST = ("All of these", "Two coders", "Searches, amid", "All, with groups, several")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name.startswith(BROADEST) else long("long forms")) for name in KINDS],
)
def test_ranges_hold_and_all_counts_agree_in_any_sequence(name, request):
    if KINDS[name].tone:
        request.getfixturevalue("warm_encoders")
    seeds = sized(1, 2)
    ranges = [each for seed in range(seeds) for each in run(KINDS[name], seed, steps=6, rows=250)]
    assert len(ranges) > 25 * seeds
    assert not [each for each in ranges if each.of.startswith("closed")]
    assert sum(each.holds for each in ranges) >= 0.9 * len(ranges)
