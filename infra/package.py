"""Builds the zip for Lambda from published wheels, so that no Docker or compiler is needed."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import click
from packaging.requirements import Requirement

from app.aws_lambda import ENCODER_FOLDER
from app.errors import SortwellError
from app.records.downloads import by_quarters
from app.records.limits import MB
from app.service.encoders import Encoders
from app.service.encoders.offline import copy_to_folder

ROOT = Path(__file__).parents[1]
ZIP = ROOT / "build" / "sortwell-lambda.zip"
PYTHON = "3.13"
MOST_BYTES = 240 * MB  # unzipped; Lambda takes 250
_PACKAGED_ENCODERS = ("minilm", "e5")  # there is no room for more, so any other comes from the bucket

_DEFAULT_PYTHON = sys.executable if sys.version.startswith(f"{PYTHON}.") else f"python{PYTHON}"
_LAMBDA = {
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_system": "Linux",
    "python_full_version": f"{PYTHON}.0",
    "python_version": PYTHON,
    "sys_platform": "linux",
}
_PLATFORMS = [*(f"manylinux_2_{glibc}_x86_64" for glibc in range(28, 16, -1)), "manylinux2014_x86_64"]
_UNUSED_PACKAGES = {
    *("huggingface-hub", "anyio", "fsspec", "h11", "hf-xet", "httpcore2", "httpx2", "idna", "tqdm"),
    "truststore",  # these download an encoder, which the zip or the bucket holds
    *("onnx", "ml-dtypes", "safetensors"),  # these make an encoder compact
    *("flatbuffers", "protobuf"),  # for onnxruntime's tools
    "awscrt",  # for `aws login`
    "waitress",
}
_UNUSED_PATHS = (
    "bin",
    "man",
    "**/tests",
    "**/*.pyi",
    "boto3/data/*",
    "numpy/_core/include",
    "olefile/olefile2.py",  # for Python 2, so it does not compile
    "onnxruntime/capi/libonnxruntime.so.*",
    "onnxruntime/quantization",
    "onnxruntime/tools",
    "onnxruntime/transformers",
    "scipy.libs",
)
# In each of these folders, the only subfolders that are used.
_USED_SUBFOLDERS = {
    "botocore/data": {"lambda", "s3", "ssm", "stepfunctions"},
    "scipy": {"_external", "_lib", "sparse"},
    "scipy/sparse": set(),
}


@click.command()
@click.option("--output", type=click.Path(path_type=Path), default=ZIP, help="Where to write the zip.")
@click.option("--python", default=_DEFAULT_PYTHON, help=f"A Python {PYTHON}, to compile the code with.")
def package(output: Path, python: str) -> None:
    """Build the zip for AWS Lambda."""
    _check_version(python)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _install_dependencies(folder)
        for path in list(_unused(folder)):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        _add_sortwell(folder)
        # Lambda's folder is read-only, so without these every cold start would compile the code again.
        compileall = [python, "-m", "compileall", "-q", "-j0", "--invalidation-mode=unchecked-hash"]
        _run([*compileall, "-s", scratch, "-p", "/var/task", scratch])
        size = write_zip(folder, output)
    click.echo(f"{output}: {output.stat().st_size / MB:.0f} MiB, {size / MB:.0f} MiB unzipped")


def write_zip(folder: Path, output: Path) -> int:
    """Returns the unzipped size. No zip is left if that is too large."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    size = sum(path.stat().st_size for path in files)
    output.unlink(missing_ok=True)
    if size > MOST_BYTES:
        raise click.ClickException(
            f"The package is {size / MB:.0f} MiB unzipped, and may be {MOST_BYTES // MB}. "
            "Leave more out of it, in infra/package.py."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as zip:
        for path in files:
            path.chmod(0o644)  # Lambda reads them as another user
            zip.write(path, path.relative_to(folder))
    return size


def _check_version(python: str) -> None:
    found = shutil.which(python) and subprocess.run([python, "--version"], capture_output=True, text=True)
    if not found or not found.stdout.startswith(f"Python {PYTHON}."):
        raise click.ClickException(
            f"Lambda runs Python {PYTHON}, and only that version can compile for it. "
            "Install it, or name it: LAMBDA_PYTHON=PATH for make, or else --python PATH."
        )


def lambda_pins() -> list[str]:
    """The pins that hold on Lambda. pip would judge their markers by the computer that builds."""
    lines = (ROOT / "requirements-aws.txt").read_text("utf-8").splitlines()
    return [
        f"{pin.name}{pin.specifier}"
        for pin in (Requirement(line) for line in lines if not line.startswith("#"))
        if pin.name not in _UNUSED_PACKAGES and (pin.marker is None or pin.marker.evaluate(_LAMBDA))
    ]


def _install_dependencies(folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = [f"--target={folder}", f"--python-version={PYTHON}", *(f"--platform={p}" for p in _PLATFORMS)]
    # The pins are for Lambda's Python. The pip that comes with Python 3.11 would check them against its own.
    target.append("--ignore-requires-python")
    _run([*pip, *target, "--only-binary=:all:", "--no-deps", "--no-compile", *lambda_pins()])


def _unused(folder: Path) -> Iterator[Path]:
    for pattern in _UNUSED_PATHS:
        yield from folder.glob(pattern)
    for parent, used in _USED_SUBFOLDERS.items():
        yield from (path for path in (folder / parent).iterdir() if path.is_dir() and path.name not in used)


def _add_sortwell(folder: Path) -> None:
    for source, target in {"app": "app", "templates": "app/templates", "static": "app/static"}.items():
        shutil.copytree(ROOT / source, folder / target, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    shutil.copy(ROOT / "LICENSE", folder)
    encoders = local_encoders()
    (folder / ENCODER_FOLDER).mkdir()
    for name in _PACKAGED_ENCODERS:
        try:
            copy_to_folder(encoders, name, folder / ENCODER_FOLDER)
        except SortwellError as error:
            if not encoders.folder:
                raise click.ClickException(error.detail) from None
            # An offline build has what its folder holds.
            click.echo(f"The zip goes without {name}, which the folder of SORTWELL_ENCODER lacks.", err=True)


def local_encoders() -> Encoders:
    encoders = Encoders(os.environ.get("SORTWELL_ENCODER"))
    encoders.on_download = by_quarters(lambda line: click.echo(line, err=True))
    return encoders


def _run(command: list[str]) -> None:
    if subprocess.run(command).returncode:
        raise click.ClickException(f"{command[2]} failed, so no package was built.")


if __name__ == "__main__":
    package()
