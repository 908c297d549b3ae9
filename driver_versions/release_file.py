"""Reads a user's file of driver releases."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import yaml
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

if TYPE_CHECKING:
    from xpusim.driver_versions.catalogue import Catalogue

SCHEMA = 1
MAX_FILE_BYTES = 1 << 20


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


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as text, so that version 1.10 does not become 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        mapping = super().construct_mapping(node, deep)
        return {key: value for key, value in mapping.items() if value not in ("", "~", "null")}


def read_release_file(path: str | os.PathLike[str], catalogue: "Catalogue") -> None:
    """Adds the file's drivers to the catalogue. An entry may build on those before it."""
    entries = _read_entries(Path(path))
    versions = set()
    for line, fields in entries:
        try:
            driver = _driver(_entry(fields), catalogue, Path(path))
            if driver.version in versions:
                raise InputError(f"{driver} is listed twice")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        versions.add(driver.version)
        catalogue.add(driver)


def _read_entries(path: Path) -> list[tuple[int, Any]]:
    """Each entry of `drivers`, with its line number."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; is it a release file?")
        loader = _TextLoader(content)
        root = loader.get_single_node()
        document = loader.construct_document(root) if root else None
    except OSError as error:
        raise InputError(f"cannot read the release file {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        odd_spaces = b"\t" in content or "\N{NO-BREAK SPACE}".encode() in content
        advice = "; replace its tabs and no-break spaces with plain spaces" if odd_spaces else ""
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}{advice}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply for a release file") from None
    outline = f"a release file holds `schema: {SCHEMA}` and a list under `drivers:`"
    if not root or not isinstance(document, dict) or not isinstance(document.get("schema"), str):
        raise InputError(f"{path}: {outline}")
    if document["schema"] != str(SCHEMA):
        raise InputError(
            f"{path} has schema {document['schema']}, and this xpusim reads schema {SCHEMA}; "
            "upgrade xpusim"
        )
    for key in document.keys() - {"schema", "drivers"}:
        raise InputError(f"{path}: {unknown_name('key', key, ['schema', 'drivers'])}")
    if not isinstance(document.get("drivers"), list):
        raise InputError(f"{path}: {outline}")
    nodes = next(value.value for key, value in root.value if key.value == "drivers")
    lines = (node.start_mark.line + 1 for node in nodes)
    return list(zip(lines, document["drivers"], strict=True))


def _entry(fields: Any) -> _Entry:
    if not isinstance(fields, dict):
        raise InputError("an entry needs `version`, and `like` or `compiler`")
    for key in fields.keys() - _Entry.model_fields.keys():
        raise unknown_name("key", key, _Entry.model_fields)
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
    for name in (*entry.adds, *entry.drops):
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
        adds=(*(name for name in base.adds if name not in entry.drops), *entry.adds),
        drops=(*base.drops, *entry.drops),
        date=entry.date or None,
        changes=(),
        basis=entry.basis,
        source=entry.source or path.name,
        evidence={},
    )
    return completed(driver, listed_drivers(device))
