"""onnxruntime is told not to report before it is imported, however Sortwell was started."""

import os
import subprocess
import sys

import pytest

from tests.support.serving import EXAMPLE, ROOT

# Takes onnxruntime's place, so that a failing test reports to nobody.
WITNESS = """
import os
print("ORT_DISABLE_TELEMETRY:", os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
os._exit(0)
"""
SERVER = f"""
from app import create_app
client = create_app().test_client()
client.post("/classifiers", json={{"id": "c", "algorithm": "semantic"}})
client.post("/classifiers/c/documents", data=open({str(EXAMPLE)!r}, "rb").read(), content_type="text/csv")
client.post("/classifiers/c/train")
"""
STARTS = {
    "command": ["-m", "app", "train", "c", str(EXAMPLE), "--algorithm", "semantic"],
    "scan": ["-m", "app", "train", "c", str(ROOT / "tests/ingest/files/letter-in-russian.png")],
    "server": ["-c", SERVER],
}


@pytest.mark.usefixtures("encoders")
@pytest.mark.parametrize("start", STARTS)
def test_telemetry_is_off_by_the_time_of_the_import(start, tmp_path, folder_url):
    (tmp_path / "onnxruntime.py").write_text(WITNESS)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "SORTWELL_STORE": folder_url}
    environment.pop("ORT_DISABLE_TELEMETRY")
    command = [sys.executable, *STARTS[start]]
    printed = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True).stdout
    assert "ORT_DISABLE_TELEMETRY: 1" in printed


def test_one_module_imports_onnxruntime():
    importers = [path for path in (ROOT / "app").rglob("*.py") if "import onnxruntime" in path.read_text()]
    assert len(importers) == 1
