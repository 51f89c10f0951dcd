"""The manual's commands run, and it names every route and option."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click

from app.cli import main
from app.web.openapi import describe_api
from app.web.views import BLUEPRINTS
from tests.support.serving import ROOT, serving


def blocks(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(script, folder, store):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "SORTWELL_STORE": store}
    command = ["sh", "-ec", script]
    return subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def test_the_commands_of_the_readme_and_the_command_line_page_run(folder_url, tmp_path):
    _, curl, commands = blocks("README.md")
    with serving(folder_url) as address:
        replies = run(curl.replace("http://127.0.0.1:1337", address), tmp_path, folder_url)
    result = json.loads(replies[replies.index('{"verdict"') :])
    assert (result["categories"], result["verdict"]) == (["bug"], "unsure")
    assert "unsure: billing" in run(commands, tmp_path, folder_url)
    assert "copy: 6 documents" in run(*blocks("docs/cli.md"), tmp_path, folder_url)
    assert (tmp_path / "sorted.xlsx").exists()


def test_every_route_is_in_the_manual():
    page = (ROOT / "docs/api.md").read_text()
    for path in describe_api(tuple(each.name for each in BLUEPRINTS))["paths"]:
        assert "`" + re.sub("{.*?}", "{id}", path.replace("/classifiers/{classifier}", "C")) + "`" in page


def test_every_command_and_option_is_in_the_manual():
    page = (ROOT / "docs/cli.md").read_text()
    for name, command in main.commands.items():
        assert f"`sortwell {name}" in page
        for option in command.params:
            assert not isinstance(option, click.Option) or f"`{option.opts[-1]}" in page


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"
