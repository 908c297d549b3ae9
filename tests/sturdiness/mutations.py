"""Seeded damage to each kind of file that users give, run through the command that reads it."""

import contextlib
import io
import random
import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from onnx import numpy_helper

import xpusim
from tests.graphs import parse, random_floats
from xpusim.cli import main
from xpusim.compiler.frontend.ir_writer import ir_bytes
from xpusim.compiler.frontend.reading import read_onnx

IMAGE = random_floats(1, 4, 8, 8)
TARGETS = ["--platform", "mtl-npu", "--platform", "lnl-gpu", "--driver", "latest", "--no-cache"]
SCENARIO = """\
model: model.onnx
targets: [{platform: mtl-npu, driver: 2408, openvino: 2024.5}]
expect:
  - verdict: compiles
"""


@cache
def clean_files():
    proto = parse(
        """(float[1,4,8,8] x) => (float[1,16] y) {
            c = Conv<pads=[1,1,1,1], strides=[1,1], group=1>(x, w, b)
            r = Relu(c)
            p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(r)
            u = Resize<mode="nearest">(p, , scales)
            j = Concat<axis=1>(u, r)
            t = Transpose<perm=[0,2,3,1]>(j)
            s = Slice(t, starts, ends, axes)
            f = Reshape(s, shape)
            m = ReduceMean<keepdims=0>(f, axes)
            y = Softmax<axis=-1>(m) }""",
        w=random_floats(8, 4, 3, 3),
        b=random_floats(8),
        scales=np.float32([1, 1, 2, 2]),
        starts=[0],
        ends=[4],
        axes=[1],
        shape=[1, -1, 16],
    )
    model = read_onnx(proto)
    xml, weights = ir_bytes(model)
    archive, array = io.BytesIO(), io.BytesIO()
    np.savez(archive, x=IMAGE)
    np.save(array, IMAGE)
    return {
        "model.onnx": proto.SerializeToString(),
        "model.xml": xml,
        "model.bin": weights,
        "scenario.yaml": SCENARIO.encode(),
        "input.npz": archive.getvalue(),
        "input.npy": array.getvalue(),
        "input.pb": numpy_helper.from_array(IMAGE, "x").SerializeToString(),
        "model.blob": xpusim.Core("lnl-npu").compile_model(model, "NPU").export_model(),
        "old.json": xpusim.matrix(model, platform="mtl-npu", driver=2408).to_json().encode(),
    }


def damaged(content, rng):
    data = bytearray(content)
    # Most of a file is weights, and damage there changes nothing.
    place = rng.choice(
        [
            rng.randrange(len(data)),
            rng.randrange(min(len(data), 600)),
            len(data) - 1 - rng.randrange(min(len(data), 200)),
        ]
    )
    numbers = list(re.finditer(rb"-?\d+", content))
    match rng.randrange(6):
        case 0:
            del data[place:]
        case 1:
            del data[place : place + rng.randint(1, 8)]
        case 2:
            data[place:place] = rng.randbytes(rng.randint(1, 4))
        case 3 | 4 if content.isascii():
            data[slice(*rng.choice(numbers).span())] = rng.choice(
                [b"0", b"-1", b"7", b"99999999999"]
            )
        case _:
            data[place] = rng.choice([0, 1, 2, 0x7F, 0xFF, rng.randrange(256)])
    return bytes(data)


def command_for(name, folder):
    model, file = folder / "model.onnx", folder / name
    if name.startswith("input"):
        return ["infer", model, "--input", file, "-o", folder / "out.npz"]
    return {
        "model.onnx": ["matrix", file, *TARGETS],
        "model.xml": ["matrix", file, *TARGETS],
        "model.bin": ["profile", folder / "model.xml"],
        "scenario.yaml": ["run", file],
        "old.json": ["matrix", model, *TARGETS, "--baseline", file],
    }[name]


def outcome_of(case):
    """The exit status and standard error. Anything but a clear error escapes."""
    name, seed = case
    files = clean_files() | {name: damaged(clean_files()[name], random.Random(f"{name}{seed}"))}
    if name == "model.blob":
        try:
            xpusim.Core("lnl-npu").import_model(files[name], "NPU")
        except xpusim.XpusimError as error:
            return 2, f"xpusim: error: {error}"
        return 0, ""
    errors = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        for file_name, content in files.items():
            (Path(folder) / file_name).write_bytes(content)
        with contextlib.redirect_stderr(errors), contextlib.redirect_stdout(io.StringIO()):
            status = main(list(map(str, command_for(name, Path(folder)))))
    return status, errors.getvalue()
