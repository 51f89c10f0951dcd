"""Which packages each kind of computer is asked to install, and whether it can without a compiler."""

import os
import subprocess
import sys
import tomllib
from importlib.util import find_spec

import pytest
from packaging.requirements import Requirement

from infra.package import lambda_pins
from tests.support.missing import missing, skip_if_quick
from tests.support.serving import ROOT

DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
PINNED = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]


def needed(lines, system, machine, python):
    """`system` is linux, win32, or the number of a macOS kernel: 23 is macOS 14."""
    mac = isinstance(system, int)
    computer = {
        "sys_platform": "darwin" if mac else system,
        "platform_machine": machine,
        "platform_version": f"Darwin Kernel Version {system}.6.0: Mon Jul 29" if mac else "#1 SMP",
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(computer)]


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_a_wheel"),
    [
        ("linux", "x86_64", "3.11", "current"),
        ("linux", "aarch64", "3.14", "current"),
        ("linux", "x86_64", "3.15", None),
        ("linux", "armv7l", "3.12", None),
        ("win32", "AMD64", "3.13", "current"),
        ("win32", "ARM64", "3.13", "current"),
        ("win32", "x86", "3.13", None),
        (23, "arm64", "3.14", "current"),
        (25, "arm64", "3.15", None),
        (22, "arm64", "3.13", "1.23"),
        (22, "arm64", "3.14", None),
        (21, "arm64", "3.12", None),
        (24, "x86_64", "3.13", "1.23"),
        (24, "x86_64", "3.14", None),
        (19, "x86_64", "3.11", None),
    ],
)
def test_onnxruntime_is_asked_for_only_where_it_has_a_wheel(system, machine, python, has_a_wheel):
    declared, pinned = (
        [each for each in needed(lines, system, machine, python) if each.name == "onnxruntime"]
        for lines in (DECLARED, PINNED)
    )
    assert len(declared) == len(pinned) == bool(has_a_wheel)
    if has_a_wheel:  # the multilingual encoder's tokenizer goes wherever an encoder runs
        [pin] = [each for each in needed(PINNED, system, machine, python) if each.name == "sentencepiece"]
        assert not (isinstance(system, int) and machine == "x86_64") or "0.2.2" in pin.specifier
    assert all(("==1.23." in str(pin)) == (has_a_wheel == "1.23") for pin in pinned)


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_a_wheel"),
    [
        ("linux", "aarch64", "3.14", True),
        ("linux", "x86_64", "3.15", False),
        ("linux", "armv7l", "3.12", False),
        ("win32", "ARM64", "3.13", True),
        ("win32", "x86", "3.13", False),
        (22, "arm64", "3.13", True),
        (24, "x86_64", "3.13", True),
        (21, "arm64", "3.12", False),
        (19, "x86_64", "3.11", False),
    ],
)
def test_onnx_is_asked_for_only_where_it_has_a_wheel(system, machine, python, has_a_wheel):
    for lines in (DECLARED, PINNED):
        names = [each.name for each in needed(lines, system, machine, python)]
        assert names.count("onnx") == has_a_wheel
        assert has_a_wheel or "ml-dtypes" not in names


def resolve_from_wheels(platform, python, file):
    """Asks the package index, as an install on that computer would."""
    skip_if_quick("packaging")
    if not find_spec("uv"):
        missing("uv")
    target = [f"--python-platform={platform}", f"--python-version={python}", "--only-binary=:all:"]
    return subprocess.run(
        [
            sys.executable,
            "-m",
            "uv",
            "pip",
            "compile",
            "--quiet",
            f"--python={sys.executable}",
            *target,
            file,
        ],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform",
    [
        *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
        *("x86_64-apple-darwin", "aarch64-apple-darwin"),
        "x86_64-pc-windows-msvc",
    ],
)
def test_every_package_has_a_wheel_where_the_readme_says_so(platform, python):
    for file in ("requirements-aws.txt", "pyproject.toml"):  # for make, and for pip or pipx
        resolved = resolve_from_wheels(platform, python, file)
        assert resolved.returncode == 0, resolved.stderr


@pytest.mark.parametrize(
    ("platform", "python", "row"),
    [
        ("x86_64-manylinux_2_28", "3.15", "| Python 3.15 |"),
        ("aarch64-pc-windows-msvc", "3.13", "| Python for Windows on Arm |"),
    ],
)
def test_the_readme_names_all_that_lack_a_wheel_elsewhere(platform, python, row, tmp_path):
    [line] = [each for each in (ROOT / "README.md").read_text().splitlines() if each.startswith(row)]
    named = line.split("|")[2].lower().replace(",", " ").split()
    lacking = [pin for pin in PINNED if Requirement(pin).name in named]
    assert len(lacking) == len(named)

    def resolves(pins):
        (tmp_path / "pins.txt").write_text("\n".join(pins))
        return resolve_from_wheels(platform, python, tmp_path / "pins.txt").returncode == 0

    assert resolves(pin for pin in PINNED if pin not in lacking)
    assert [pin for pin in lacking if resolves([pin])] == []


def test_the_lambda_package_is_the_same_whatever_builds_it(monkeypatch):
    pins = lambda_pins()
    monkeypatch.setattr("sys.platform", "win32")
    assert lambda_pins() == pins
    names = [pin.partition("==")[0] for pin in pins]
    assert names.count("onnxruntime") == names.count("numpy") == 1
    assert not {"awscrt", "colorama", "waitress"} & set(names)
    assert not any(";" in pin for pin in pins)  # pip would judge a marker by the computer that builds
