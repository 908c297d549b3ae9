"""A digest of all in a model file that a verdict or a time can depend on: not its large weights."""

import hashlib
from pathlib import Path

from xpusim.compiler.frontend.ir_reader import constant_ranges
from xpusim.compiler.frontend.reading import format_of, naming_failures
from xpusim.compiler.frontend.weights import LARGE_BYTES


def fingerprint(path: Path) -> str:
    with naming_failures(str(path)):
        model_format = format_of(path)
        if model_format == "onnx":
            from xpusim.compiler.frontend.onnx_file import open_onnx

            file = open_onnx(path)
            digest, files = hashlib.sha256(file.proto.SerializeToString()), file.files
        else:
            content = path.read_bytes()
            digest, files = hashlib.sha256(content), (path, path.with_suffix(".bin"))
            if model_format == "ir" and files[1].is_file():
                digest.update(_small_constants(content, files[1]))
        # A truncated weight file makes a model unreadable.
        digest.update(repr([file.is_file() and file.stat().st_size for file in files]).encode())
        return digest.hexdigest()


def _small_constants(xml: bytes, weights: Path) -> bytes:
    parts = []
    with weights.open("rb") as file:
        for offset, size in constant_ranges(xml):
            if size < LARGE_BYTES:
                file.seek(offset)
                parts.append(file.read(size))
    return b"".join(parts)
