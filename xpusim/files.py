"""Writing files safely, and where caches go."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xpusim.driver_versions.errors import InputError

# /dev/stdout leads to a regular file when the output is redirected.
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xpusim"


def can_tell(test: Callable[[Path], bool], path: str | Path) -> bool:
    """A test such as `Path.is_dir`, false where the name is too long or its folder is closed."""
    with suppress(OSError):
        return test(Path(path))
    return False


def refuse_overwriting(output: Path, inputs: Iterable[str | Path]) -> None:
    """Raise if `output` is one of the `inputs`, under any name."""
    for source in inputs:
        if can_tell(output.samefile, source):
            raise InputError(f"{output} is an input, and is never overwritten; choose another name")


@contextmanager
def staging_folder(output: Path, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A folder whose files move beside `output` on success, and vanish on failure."""
    sources = list(inputs)
    try:
        if output.is_dir():
            raise InputError(f"{output} is a folder; name a file in it")
        refuse_overwriting(output, sources)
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


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open descriptor, and so not ours to replace."""
    with suppress(OSError):
        return (
            path.is_char_device()
            or path.is_fifo()
            or (path.parent in _DESCRIPTOR_FOLDERS and path.is_symlink())
        )
    return False


def write_file(output: Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Write a whole file or nothing, and never over one of the `inputs`."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if is_stream(output):
        try:
            with output.open("ab") as stream:
                stream.write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from error
        return
    with staging_folder(output, inputs) as folder:
        (folder / output.name).write_bytes(data)
