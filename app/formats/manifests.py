"""The first line of a classifier that was exported in an earlier format."""

import msgspec
from msgspec import Struct, field

from ..records.taxonomy import Category, Taxonomy
from .checks import Circumstances, present_sample, reported_categories
from .heads import present_model_ref
from .sealed import Plain
from .tallies import Tally


class _Check(Struct):
    population: int
    model: int


class _Memory(Struct):
    checks: dict[str, _Check] = {}


class _ModelRef(Struct):
    number: int
    accuracy: float | None


class _Model(Struct):
    ref: _ModelRef
    parts: dict[str, bytes]
    renamed: dict[str, str | None] = {}


class _Manifest1(Struct):
    categories: list[str]


class _Manifest2(Struct):
    """The parts that the conversion reads. A file may hold anything, so their shapes are checked first."""

    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    memory: _Memory = field(default_factory=_Memory)
    checks: dict[str, Plain] = {}
    baselines: dict[str, Tally] = {}
    model: _Model | None = None


def present_manifest(manifest: Plain) -> Plain:
    """One of any other format is left as it is. Raises ValueError if it cannot be read."""
    if manifest.get("format") == 1:
        names = msgspec.convert(manifest, _Manifest1).categories
        return manifest | {"format": 3, "taxonomy": Taxonomy({name: Category(name) for name in names})}
    if manifest.get("format") != 2:
        return manifest
    old = msgspec.convert(manifest, _Manifest2)
    checks = {
        id: present_sample(old.checks[id], _circumstances(old, id))
        for id in old.checks.keys() & old.memory.checks.keys()
    }
    frames = {id: tally.frame() for id, tally in old.baselines.items() if len(tally.drawable)}
    model = old.model and manifest["model"] | {"ref": present_model_ref(manifest["model"]["ref"])}
    return manifest | {"format": 3, "checks": checks, "frames": frames, "model": model}


def _circumstances(manifest: _Manifest2, id: str) -> Circumstances:
    check, model, taxonomy = manifest.memory.checks[id], manifest.model, manifest.taxonomy
    of_model: set[str] = set()
    if model and model.ref.number == check.model:
        names = (
            model.renamed.get(name, name) for name in reported_categories(model.parts.get("report", b""))
        )
        of_model = {identity for name in names if name and (identity := taxonomy.named(name))}
    tally = manifest.baselines.get(id)
    return Circumstances(check.population, tally, list(taxonomy.categories), of_model, returned={})
