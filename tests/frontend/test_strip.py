import numpy as np
import onnx
import pytest

import xpusim
from tests.frontend.test_reading import outline, save_ir
from tests.graphs import parse, random_floats
from xpusim.compiler.frontend.weights import constant_array
from xpusim.zoo.catalog import build


def saved(proto, path):
    onnx.save(proto, path.with_suffix(".onnx"))
    if path.suffix == ".xml":
        save_ir(xpusim.load_model(path.with_suffix(".onnx")), path)
    return path


@pytest.mark.parametrize("suffix", [".onnx", ".xml"])
@pytest.mark.parametrize(
    "name",
    [
        "zoo:squeezenet:size=32,precision=int8",
        "zoo:yolov4_tiny:size=64,upsample=resize",
        "zoo:llama:precision=int4,layers=1",
    ],
)
def test_a_stripped_copy_gets_the_same_answer(tmp_path, name, suffix):
    original = saved(build(name).filled(), tmp_path / f"model{suffix}")
    copy = xpusim.strip(original, tmp_path / "shared" / f"copy{suffix}")
    before, after = xpusim.load_model(original), xpusim.load_model(copy)
    assert outline(after.graph) == outline(before.graph)
    assert xpusim.profile(after).latency_ms == xpusim.profile(before).latency_ms
    assert after.missing_weights
    assert sum(file.stat().st_size for file in copy.parent.iterdir()) < 600_000


@pytest.mark.parametrize("suffix", [".onnx", ".xml"])
def test_no_learned_value_or_source_path_survives(tmp_path, suffix):
    learned = {
        "w": random_floats(3, 2, 1, 1),
        "b": random_floats(3, seed=1),
        "k": random_floats(20, 20),
    }
    proto = parse(
        "(float[1,2,4,20] x) => (float[1,3,4,20] y) { c = Conv(x, w, b) y = MatMul(c, k) }",
        **learned,
    )
    proto.graph.node[0].doc_string = "/home/secret/train.py"
    copy = xpusim.strip(
        saved(proto, tmp_path / f"model{suffix}"), tmp_path / "out" / f"copy{suffix}"
    )
    content = b"".join(file.read_bytes() for file in copy.parent.iterdir())
    assert b"secret" not in content
    assert not any(value.tobytes() in content for array in learned.values() for value in array.flat)
    with pytest.raises(xpusim.InputError, match="missing"):
        constant_array(xpusim.load_model(copy).graph.weights()[0])


def test_strip_never_overwrites_its_input(tmp_path, cli):
    model = saved(build("zoo:squeezenet:size=32").filled(), tmp_path / "model.onnx")
    content = model.read_bytes()
    result = cli("strip", model, "-o", model)
    assert (result.status, model.read_bytes()) == (2, content)
    assert "never overwritten" in result.err
    assert [file.name for file in tmp_path.iterdir()] == ["model.onnx"]


@pytest.mark.parametrize("suffix", [".onnx", ".xml"])
def test_short_learned_lists_go_and_those_that_give_sizes_stay(tmp_path, suffix):
    gains, table = random_floats(4), random_floats(3, 4, seed=1)[:2]
    proto = parse(
        """(float[1,1,2,4] x, int64[1] token) => (float[1,1,4,12] y) {
            listed = Constant<value_floats=[0.371, 0.482, 0.593, 0.614]>()
            row = Gather(table, token) a = Mul(x, gains) b = Div(a, listed) c = Max(b, row)
            shape = Shape(c) real = Cast<to=1>(shape) grown = Mul(real, factors)
            sizes = Cast<to=7>(grown) y = Resize(c, , , sizes)
        }""",
        gains=gains,
        table=table,
        factors=np.float32([1, 1, 2, 3]),
    )
    proto.graph.input[0].doc_string = proto.graph.initializer[2].doc_string = "secret"
    copy = xpusim.strip(saved(proto, tmp_path / f"model{suffix}"), tmp_path / "out" / f"a{suffix}")
    content = b"".join(file.read_bytes() for file in copy.parent.iterdir())
    assert b"secret" not in content
    assert not any(value.tobytes() in content for value in (*gains, *table.flat, np.float32(0.371)))
    assert xpusim.load_model(copy).graph.outputs[0].tensor.shape == (1, 1, 4, 12)
