"""The examples of docs/algorithms.md run as they are printed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/algorithms.md").read_text("utf-8")


@pytest.mark.parametrize("category", ["sport", "spam", "french"])
def test_an_example_gives_the_category_in_its_comment(category, tmp_path, folder_url):
    [script] = re.findall(rf"```sh\n([^`]*)# {category}\n```", PAGE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "SORTWELL_STORE": folder_url}
    output = subprocess.check_output(
        ["sh", "-ec", f"{script} --json"], cwd=tmp_path, env=variables, text=True
    )
    assert json.loads(output.splitlines()[-1])["categories"] == [category]
