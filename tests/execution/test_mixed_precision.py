"""Whether fp16 spoils a result on the GPU, as OpenVINO 2026.5's own plugin showed."""

import numpy as np
import pytest

import xpusim
from tests.graphs import random_floats, read

SUM_OF_SQUARES = "p = Mul(x, x) m = ReduceSum(p, axes) n = Neg(x)"
CONSTANTS = {"axes": [1], "tiny": np.float32(1e-12), "small": np.float32(1e-3)}


def is_right(nodes, scale, platform):
    model = read(f"(float[2,16] x) => (y) {{ {nodes} }}", root=np.float32(-0.5), **CONSTANTS)
    inputs = {"x": random_floats(2, 16) * np.float32(scale)}
    ours, exact = (xpusim.infer(model, inputs, platform=p).outputs["y"] for p in (platform, "cpu"))
    return np.allclose(ours, exact, rtol=0.03, atol=0.01)


@pytest.mark.parametrize(
    ("nodes", "scale", "survives"),
    [
        ("a = Exp(x) b = ReduceSum(a, axes) y = Log(b)", 12, True),
        ("a = Exp(x) b = ReduceMax(a, axes) y = Log(b)", 12, False),
        (f"{SUM_OF_SQUARES} a = Add(m, tiny) s = Sqrt(a) y = Div(n, s)", 400, True),
        (f"{SUM_OF_SQUARES} a = Add(m, tiny) s = Pow(a, root) y = Mul(n, s)", 400, True),
        (f"{SUM_OF_SQUARES} a = Add(m, small) s = Sqrt(a) y = Div(n, s)", 400, False),
        ("p = Abs(x) m = ReduceSum(p, axes) a = Max(m, tiny) y = Div(x, a)", 1e-8, True),
        ("m = ReduceL2(x, axes) a = Clip(m, tiny) y = Div(x, a)", 1e-8, False),
    ],
)
def test_only_a_summed_exp_and_a_guarded_division_stay_in_fp32(nodes, scale, survives):
    assert is_right(nodes, scale, "mtl-gpu") == survives
    assert not is_right(nodes, scale, "lnl-npu")


def test_a_log_softmax_ends_where_its_softmax_rounds_to_zero():
    model, x = read("(float[1,3] x) => (y) { y = LogSoftmax(x) }"), np.float32([[0, -5, -20]])
    result = xpusim.infer(model, {"x": x}, platform="mtl-gpu", compare=True)
    np.testing.assert_allclose(result.outputs["y"], [[-0.0067, -5.0067, -np.inf]], atol=0.005)
    assert result.culprit.layer.fault == "accuracy"
    in_fp32 = {"INFERENCE_PRECISION_HINT": "f32"}
    exact = xpusim.infer(model, {"x": x}, platform="mtl-gpu", config=in_fp32)
    assert exact.outputs["y"][0, 2] == pytest.approx(-20.0067, abs=0.001)
