"""Turns what a user calls a model into one that has been read."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from xpusim.compiler.frontend.model import Model, UnreadableModelError
from xpusim.compiler.frontend.reading import (
    MODEL_SUFFIXES,
    format_of,
    naming_failures,
    read_model,
    read_onnx,
    reshaped,
)
from xpusim.compiler.frontend.shapes import Shapes, check_shapes
from xpusim.driver_versions.errors import InputError
from xpusim.files import can_tell
from xpusim.zoo import PREFIX

ModelSource = str | Path | Model


def is_built_in(source: str | Path) -> bool:
    return isinstance(source, str) and source.lower().startswith(PREFIX)


def load_model(source: ModelSource, shape: Shapes | None = None) -> Model:
    """Read a model file or a built-in graph such as `zoo:resnet50`.

    `shape` gives inputs other shapes: `{"image": "1..4,3,224,?"}` or `{"image": [1, 3, 64, 64]}`.
    """
    _check_source(source)
    check_shapes(shape)
    if isinstance(source, Model):
        return reshaped(source, shape) if shape else source
    if not is_built_in(source):
        return read_model(source, shape)
    from xpusim.zoo.catalog import build

    built = build(str(source))
    return read_onnx(built.proto, str(source), shape, built.weight_bytes, is_built_in=True)


def _check_source(source: object) -> None:
    if not isinstance(source, str | os.PathLike | Model):
        raise InputError(
            f"a model is a path, a zoo: name or what load_model returns, not a "
            f"{type(source).__name__}; save it to a file first"
        )
    if source == "":  # An unset shell variable must not mean the working folder.
        raise InputError("the name of a model is empty; name a file or a folder")


def files_of(source: str | Path) -> list[Path]:
    """The files of a model, as far as they can be told without reading it through."""
    if is_built_in(source):
        return []
    path = Path(source)
    with suppress(UnreadableModelError), naming_failures(str(path)):
        if format_of(path) == "onnx":
            from xpusim.compiler.frontend.onnx_file import open_onnx

            return list(open_onnx(path).files)
    return [path, path.with_suffix(".bin")]


def expand_folders(sources: Iterable[ModelSource]) -> list[ModelSource]:
    """Replace each folder with the models below it, in order of name, and drop repeats."""
    models: list[ModelSource] = []
    for source in sources:
        _check_source(source)
        if isinstance(source, Model) or is_built_in(source) or not can_tell(Path.is_dir, source):
            models.append(source)
            continue
        found = sorted(filter(is_model_file, Path(source).rglob("*")))
        if not found:
            raise InputError(f"{source} holds no model; looked for {', '.join(MODEL_SUFFIXES)}")
        models += map(str, found)
    return list(dict.fromkeys(models))


def is_model_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES or path.name.startswith(".") or not path.is_file():
        return False
    if suffix != ".xml":
        return True
    with suppress(OSError), path.open("rb") as file:  # Most XML files are not models.
        return b"<net" in file.read(1024)
    return True  # Reading it will give the cause.
