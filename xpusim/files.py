"""Writing files safely, and where caches go."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xpusim.driver_versions.errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xpusim"


def refuse_overwriting(output: Path, inputs: Iterable[str | Path]) -> None:
    """Raise if `output` is one of the `inputs`, under any name."""
    for source in map(Path, inputs):
        if output.exists() and source.exists() and output.samefile(source):
            raise InputError(f"{output} is an input, and is never overwritten; choose another name")


@contextmanager
def staging_folder(output: Path, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A folder whose files move beside `output` on success, and vanish on failure."""
    sources = list(inputs)
    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file in it")
    refuse_overwriting(output, sources)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output.parent, prefix=".xpusim-") as folder:
            yield Path(folder)
            # The named file goes last, so that its companions are there when it appears.
            staged = sorted(Path(folder).iterdir(), key=lambda file: file.name == output.name)
            for file in staged:
                refuse_overwriting(output.with_name(file.name), sources)
            for file in staged:
                file.replace(output.with_name(file.name))
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror or error}") from error


def write_file(output: Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Write a whole file or nothing, and never over one of the `inputs`."""
    data = content.encode() if isinstance(content, str) else content
    if output.is_char_device() or output.is_fifo():  # Such as /dev/null: not ours to replace.
        output.write_bytes(data)
        return
    with staging_folder(output, inputs) as folder:
        (folder / output.name).write_bytes(data)
