"""Getting an encoder onto the machine: once, whole, and without waiting for ever."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants

from app.engine.encoders import ENCODERS
from app.errors import Unavailable
from app.service import encoders
from app.service.encoders import Encoders, fetching
from app.service.encoders.hub import cached_folder
from tests.support.hub import FILES
from tests.support.serving import ROOT

LOAD = """
import sys
from app.engine.encoders import ENCODERS
from app.service.encoders import Encoders
from tests.support.hub import toys
ENCODERS.update(toys())
Encoders(None).load("e5")
print("huggingface_hub.file_download" in sys.modules)
"""


def load_afresh(folder=None):
    encoders._loaded.clear()
    return Encoders(folder).load("e5")


def publish(folder):
    for file, data in FILES.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(data)


def another_process(hub, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HOME": str(hub.home), "HF_ENDPOINT": hub.address} | variables
    run = subprocess.run(
        [sys.executable, "-c", LOAD], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    return run.stdout.strip() or run.stderr


def test_it_is_fetched_once_and_only_the_compact_form_is_kept(hub):
    shared = Encoders(None)
    with ThreadPoolExecutor(6) as pool:
        loaded = set(pool.map(lambda each: each.load("e5"), [shared] * 3 + [Encoders(None) for _ in "abc"]))
    load_afresh()
    assert (len(loaded), len(hub.requests)) == (1, len(FILES))
    kept = {path for path in hub.home.rglob("*") if path.is_file() and path.stat().st_size}
    assert kept == {shared.path("e5"), shared.path("e5").with_suffix(".notice.txt")}


def test_processes_share_one_download_whatever_their_token_and_later_ones_import_no_client(hub):
    with ThreadPoolExecutor(3) as pool:
        imported = list(pool.map(lambda _: another_process(hub, HF_TOKEN="hf_stale"), range(3)))
    assert sorted(imported) == ["False", "False", "True"]
    assert len(hub.requests) == len(FILES)
    assert Encoders(None).path("e5").is_file()  # under HF_HOME


def test_offline_nothing_is_asked_of_the_hub(hub):
    assert "could not be downloaded: HF_HUB_OFFLINE is set" in another_process(hub, HF_HUB_OFFLINE="1")
    assert hub.requests == []


@pytest.mark.parametrize("writable", [True, False])
def test_files_in_the_hubs_own_cache_are_used_and_left(hub, writable):
    publish(cached := cached_folder(ENCODERS["e5"]))
    if not writable:
        (hub.home / "assets").write_text("in the way")
    load_afresh()
    assert hub.requests == []
    assert (cached / "tokenizer.json").is_file()


def test_the_hubs_client_keeps_files_where_they_are_looked_for(hub):
    from huggingface_hub import try_to_load_from_cache

    pinned = ENCODERS["e5"]
    publish(cached_folder(pinned))
    assert try_to_load_from_cache(pinned.repository, "tokenizer.json", revision=pinned.revision)


def test_a_damaged_file_in_the_hubs_own_cache_is_passed_over(hub):
    publish(cached := cached_folder(ENCODERS["e5"]))
    (cached / "tokenizer.json").write_text("[]")
    load_afresh()
    assert [request.path.rpartition("/")[2] for request in hub.requests] == ["tokenizer.json"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"?"])
def test_a_damaged_compact_file_is_fetched_again(hub, damage):
    load_afresh()
    path = Encoders(None).path("e5")
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    load_afresh()
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("down", "status 503"),
        ("damaged", "arrived damaged"),
        ("cut", "connection to the hub failed"),
        ("silent", "ReadTimeout"),
        ("stalls", "ReadTimeout"),
        ("trickles", "has stalled"),
    ],
)
def test_a_failure_names_its_cause_and_the_next_attempt_works(hub, monkeypatch, fault, cause):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.5)
    monkeypatch.setattr(fetching, "_SPARE_SECONDS", 0.5 if fault == "trickles" else 60)
    hub.fault = fault
    with pytest.raises(Unavailable, match=rf"e5 \(4 MB\) could not be downloaded: .*{cause}"):
        load_afresh()
    assert not Encoders(None).path("e5").exists()
    hub.mend()
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 60)
    assert load_afresh().encode(["hello"]).shape == (1, 3, 384)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_that_was_cut_goes_on_where_it_stopped(hub, resumes):
    hub.fault, hub.resumes = "cut", resumes
    with pytest.raises(Unavailable):
        load_afresh()
    hub.mend()
    load_afresh()
    assert hub.requests[1].headers["Range"] == "bytes=2000000-"


def test_after_a_failure_the_hub_is_left_alone_for_a_while(hub):
    hub.fault, machine = "down", Encoders(None)
    for _ in range(3):
        with pytest.raises(Unavailable, match="503"):
            machine.load("e5")
    assert len(hub.requests) == 1
    hub.mend()
    assert machine.is_coming("e5", 60, at_once=True)


def test_a_cache_that_cannot_be_written_is_named(hub):
    hub.home.write_text("in the way")
    with pytest.raises(Unavailable, match=r"cannot be written .* HF_HOME"):
        load_afresh()


def test_a_folder_with_the_published_files_takes_the_place_of_the_download(hub, tmp_path):
    publish(folder := tmp_path / "mine")
    load_afresh(str(folder))
    (folder / "tokenizer.json").write_text("[]")
    with pytest.raises(Unavailable, match=r"missing or damaged.*SORTWELL_ENCODER"):
        load_afresh(str(folder))
    assert hub.requests == []
    assert not hub.home.exists()


def test_without_onnxruntime_nothing_is_downloaded(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Unavailable, match="onnxruntime, which is not installed"):
        load_afresh()
    assert hub.requests == []


@pytest.mark.parametrize("fault", ["raise OSError('DLL load failed')", "import a_part_that_is_lost"])
def test_an_onnxruntime_that_fails_to_start_is_explained(hub, monkeypatch, tmp_path, fault):
    (tmp_path / "onnxruntime.py").write_text(fault)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    with pytest.raises(Unavailable, match=r"onnxruntime, which fails to start \(.+\)\. Reinstall"):
        load_afresh()
    assert hub.requests == []
