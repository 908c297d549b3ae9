"""CACHE_DIR: blobs in files, named by all that decides what a compilation gives."""

import hashlib
import re
import tempfile
import warnings
import weakref
from pathlib import Path

from xpusim.compiler.frontend.ir_writer import ir_bytes
from xpusim.compiler.frontend.model import Model
from xpusim.runtime import ze

_NODE_NAME = re.compile(rb'<(?:net|layer id="\d+") name="[^"]*"')

# By model, and by whether its weights count.
_digests: "weakref.WeakKeyDictionary[Model, dict[bool, bytes]]" = weakref.WeakKeyDictionary()


def cache_file(folder: str, model: Model, driver: ze.Driver, recipe: str) -> Path:
    """The driver's version is in the name, so that after an update the old file is not found."""
    keep_weights = not driver.timing_only
    digests = _digests.setdefault(model, {})
    if keep_weights not in digests:
        digests[keep_weights] = _digest(model, keep_weights)
    key = hashlib.sha256(digests[keep_weights] + f"{driver.target} {recipe}".encode())
    return Path(folder) / f"xpusim-{key.hexdigest()[:32]}.blob"


def _digest(model: Model, keep_weights: bool) -> bytes:
    """Of the content alone. OpenVINO numbers the nodes that it adds anew at every reading."""
    xml, weights = ir_bytes(model, keep_weights=keep_weights)
    ports = [port.names for port in (*model.source.inputs, *model.source.outputs)]
    digest = hashlib.sha256(_NODE_NAME.sub(b"", xml))
    digest.update(repr(ports).encode())
    digest.update(weights)
    return digest.digest()


def store(file: Path, blob: bytes) -> None:
    """Write the whole blob or nothing. A cache that cannot be written only costs time."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".xpusim-") as folder:
            staged = Path(folder) / file.name
            staged.write_bytes(blob)
            staged.replace(file)
    except OSError as error:
        warnings.warn(f"cannot cache in {file.parent}: {error.strerror}", stacklevel=2)
