"""Reads a user's file of driver releases."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from xpusim.driver_versions.basis import Basis
from xpusim.driver_versions.errors import InputError, unknown_name
from xpusim.driver_versions.platforms import find_platform
from xpusim.driver_versions.releases import (
    Driver,
    completed,
    find_compiler,
    find_openvino,
    listed_drivers,
)
from xpusim.driver_versions.spans import behaviour_table
from xpusim.driver_versions.user_yaml import read_user_yaml

if TYPE_CHECKING:
    from xpusim.driver_versions.catalogue import Catalogue

SCHEMA = 1

# Stored files name behaviours, so an old name must keep leading to its successor.
_RENAMED = {"gpu_f64_ceiling": "gpu_lost_activations"}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    version: str
    like: str = ""
    compiler: str = ""
    openvino: str = ""
    graph_extension: str = Field(default="", pattern=r"^(\d+\.\d+)?$")
    platforms: list[str] = []
    adds: list[str] = []
    drops: list[str] = []
    date: str = ""
    basis: Annotated[Basis, BeforeValidator(lambda text: str(text).lower())] = Basis.INFERRED
    source: str = ""


def read_release_file(path: str | os.PathLike[str], catalogue: "Catalogue") -> None:
    """Adds the file's drivers to the catalogue. An entry may build on those before it."""
    document, origin = read_user_yaml(Path(path), "release file", SCHEMA)
    for key in document.keys() - {"drivers"}:
        raise origin.error([key], unknown_name("key", key, ["schema", "drivers"]))
    if not isinstance(document.get("drivers"), list):
        raise origin.error(["drivers"], "a release file holds a list under `drivers:`")
    versions = set()
    for index, fields in enumerate(document["drivers"]):
        with origin.blame("drivers", index):
            driver = _driver(_entry(fields), catalogue, Path(path))
            if driver.version in versions:
                raise InputError(f"{driver} is listed twice")
        versions.add(driver.version)
        catalogue.add(driver)


def _entry(fields: Any) -> _Entry:
    if not isinstance(fields, dict):
        raise InputError("an entry needs `version`, and `like` or `compiler`")
    for key in fields.keys() - _Entry.model_fields.keys():
        raise unknown_name("key", key, _Entry.model_fields)
    fields = {key: value for key, value in fields.items() if value is not None}
    lists = [key for key in ("platforms", "adds", "drops") if isinstance(fields.get(key), str)]
    try:
        return _Entry.model_validate(fields | {key: [fields[key]] for key in lists})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}") from None


def _driver(entry: _Entry, catalogue: "Catalogue", path: Path) -> Driver:
    device = catalogue.device_of(entry.like or entry.version) or "npu"
    if entry.version.lower() == "latest":
        raise InputError("`version` must be a number, such as 32.0.100.5600")
    placed = catalogue.find(entry.version, device)
    if entry.like:
        like = catalogue.find(entry.like, device)
        if like.placement != "listed":
            raise InputError(f"`like` must name a listed driver: {like.note}")
        base = like.driver
    elif entry.compiler:
        base = Driver(version=placed.driver.version, basis=entry.basis, source="")
    elif placed.placement == "listed":
        base = placed.driver
    else:
        raise InputError(f"{placed.driver} needs `like` (a listed driver) or `compiler`")
    if entry.compiler and (device != "npu" or find_compiler(entry.compiler).wheel):
        raise InputError("`compiler` is for NPU drivers and names a driver's compiler (UD...)")
    adds, drops = ([_RENAMED.get(n, n) for n in names] for names in (entry.adds, entry.drops))
    for name in (*adds, *drops):
        if name not in behaviour_table().definitions:
            raise unknown_name("behaviour", name, behaviour_table().definitions)
    platforms = [find_platform(text)[0] for text in entry.platforms]
    for platform in platforms:
        if platform.device != device:
            raise InputError(f"a driver for the {device.upper()} cannot serve {platform}")
    driver = replace(
        base,
        version=placed.driver.version,
        compiler=find_compiler(entry.compiler).name if entry.compiler else base.compiler,
        openvino=find_openvino(entry.openvino).version if entry.openvino else base.openvino,
        graph_extension=entry.graph_extension or base.graph_extension,
        platforms=tuple(platform.name for platform in platforms) or base.platforms,
        adds=(*(name for name in base.adds if name not in drops), *adds),
        drops=(*base.drops, *drops),
        date=entry.date or None,
        changes=(),
        basis=entry.basis,
        source=entry.source or path.name,
        evidence={},
    )
    return completed(driver, listed_drivers(device))
