"""Describes the hardware and the versions that the figures come from."""

import os
import platform
import re
from datetime import date
from importlib.metadata import version
from pathlib import Path

_PACKAGES = (
    "sortwell",
    "numpy",
    "scipy",
    "onnxruntime",
    "flask",
    "waitress",
    "scikit-learn",
    "fasttext-community",
)


def describe_machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = named[1] if named else platform.machine()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    versions = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    return (
        f"Measured on {date.today()}, on {len(os.sched_getaffinity(0))} cores of "
        f"{processor} with {memory / 2**30:.0f} GiB, under {platform.system()}. "
        f"Python {platform.python_version()}, {versions}."
    )
