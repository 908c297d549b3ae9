"""Finished rows of a matrix, kept by the content of the model and of xpusim itself.

Every write is atomic, so runs can share the cache. A cache that cannot be used only costs time.
"""

import hashlib
import importlib
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from xpusim.compiler.frontend.toolkit import ov
from xpusim.driver_versions.errors import InputError
from xpusim.files import cache_folder, write_file
from xpusim.results import Cell, Matrix

_PACKAGES = ("", ".compiler", ".driver_versions", ".runtime", ".sim")
_SOURCE_SUFFIXES = (".py", ".yaml", ".json", ".csv")
_KEEP_UNUSED_S = 7 * 24 * 3600


@cache
def code_version() -> str:
    digest = hashlib.sha256(ov.__version__.encode())
    folders = [importlib.import_module(f"xpusim{name}").__path__[0] for name in _PACKAGES]
    for file in sorted({file for folder in folders for file in Path(folder).rglob("*.*")}):
        if file.suffix in _SOURCE_SUFFIXES:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _entry(key: str) -> Path:
    name = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return cache_folder() / "results" / code_version() / f"{name}.json"


def load(key: str) -> tuple[Cell, ...] | None:
    try:
        return Matrix.model_validate_json(_entry(key).read_bytes()).cells
    except (OSError, ValidationError):
        return None


def store(key: str, cells: Sequence[Cell]) -> None:
    entry = _entry(key)
    with suppress(OSError, InputError):
        is_new_version = not entry.parent.exists()
        write_file(entry, Matrix(cells=tuple(cells)).model_dump_json(exclude_defaults=True))
        if is_new_version:
            for folder in entry.parents[1].iterdir():
                if time.time() - folder.stat().st_mtime > _KEEP_UNUSED_S:
                    shutil.rmtree(folder)
