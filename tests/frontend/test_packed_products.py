import numpy as np
import onnx
import onnxruntime
import pytest

import xpusim
from tests.graphs import parse, random_floats
from xpusim.compiler.frontend import onnx_file
from xpusim.runtime.execution.executor import Executor, unfused


@pytest.mark.parametrize(
    ("bits", "depth", "operands"),
    [(4, 96, "b, s, z"), (4, 128, "b, s"), (8, 64, "b, s, z"), (4, 80, "b, s, z, , bias")],
)
def test_matmulnbits_agrees_with_onnx_runtime_and_stays_unread(tmp_path, bits, depth, operands):
    rng, blocks = np.random.default_rng(0), -(-depth // 32)
    tensors = {
        "b": rng.integers(0, 256, (64, blocks, 4 * bits), np.uint8),
        "s": random_floats(64 * blocks),
        "z": rng.integers(0, 256, 64 * -(-blocks * bits // 8), np.uint8),
        "bias": random_floats(64),
    }
    proto = parse(
        f"""(float[1,3,{depth}] x) => (float[1,3,64] y) {{
            y = com.microsoft.MatMulNBits<K={depth}, N=64, bits={bits}, block_size=32>(
                x, {operands})
        }}""",
        **{name: values for name, values in tensors.items() if name in operands.split(", ")},
    )
    proto.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(proto, tmp_path / "model.onnx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnx_file, "_read_range", lambda *place: pytest.fail("opened a weight"))
        graph = xpusim.load_model(tmp_path / "model.onnx").graph
    assert {node.origin for node in graph.nodes} == {"y"}

    inputs = {"x": random_floats(1, 3, depth)}
    (expected,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, inputs)
    actual = Executor(unfused(xpusim.load_model(tmp_path / "model.onnx").graph)).run(inputs)["y"]
    np.testing.assert_allclose(actual, expected, atol=1e-4 * np.abs(expected).max())
