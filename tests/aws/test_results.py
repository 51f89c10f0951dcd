"""Results on Lambda, where the worker counts the pile and writes a corrected file."""

from app.service.sorting import parts
from app.service.table import opening
from tests.aws.cloud import context
from tests.aws.scripts import C, as_csv, fetched, from_csv, rows, sort_file, teach

UNSORTED = dict(rows(90, seed=1))


def test_a_checked_pile_is_counted_even_by_workers_that_run_out_of_time(deployed, cloud, worker, monkeypatch):
    monkeypatch.setattr(opening, "_AT_ONCE", 3)
    monkeypatch.setattr(parts, "PART_DOCUMENTS", 40)
    cloud.worker = lambda event: worker(event, context(seconds=0))
    teach(deployed)
    deployed("POST", f"{C}/documents", json=list(UNSORTED))
    check = deployed("POST", f"{C}/checks", json={"size": 30}).json
    answers = [{"id": each["id"], "categories": [UNSORTED[each["text"]]]} for each in check["documents"]]
    deployed("PUT", f"{C}/checks/{check['id']}", json={"answers": answers})
    while (reply := deployed("GET", f"{C}/results")).status_code == 202:
        pass
    assert (reply.json["documents"], reply.json["check"]["answered"]) == (90, 30)
    assert fetched(deployed("GET", f"{C}/results?format=svg")).startswith(b"<svg")
    assert cloud.errors == []


def test_a_corrected_file_comes_from_the_bucket(deployed):
    teach(deployed)
    sort_file(deployed, "rows.csv", as_csv(UNSORTED.items()))
    job = f"{C}/jobs/{deployed('GET', f'{C}/jobs').json[0]['id']}"
    assert deployed("PUT", f"{job}/results/texts/7", json={"categories": ["other"]}).status_code == 200
    while (reply := deployed("GET", f"{job}/result")).status_code == 202:
        pass
    assert reply.status_code == 303
    assert from_csv(fetched(reply))[7]["sortwell_category"] == "other"
