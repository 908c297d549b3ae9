"""Forms of ONNX operators that released wheels refused, beside those that they read."""

import numpy as np
import pytest

from tests.graphs import parse, random_floats, read
from xpusim.compiler.checks.assess import Checker
from xpusim.compiler.frontend.reading import read_onnx
from xpusim.driver_versions.targets import resolve_target


def refusals(model, openvino):
    found = Checker(model).assess(resolve_target("cpu", openvino=openvino))
    return [diagnostic.rule for diagnostic in found.diagnostics]


@pytest.mark.parametrize(
    ("option", "openvino", "fails"),
    [
        ("<ignore_index=0>", "2025.4", False),
        ("<ignore_index=0>", "2026.0", True),
        ("<ignore_index=-1>", "2026.4", True),
        ("<ignore_index=0>", "2026.5", False),
        ("", "2026.4", False),
    ],
)
def test_a_loss_that_ignores_a_class(option, openvino, fails):
    model = read(
        f"(float[3,5] x, int64[3] t) => (float y) {{ y = NegativeLogLikelihoodLoss{option}(x, t) }}"
    )
    assert refusals(model, openvino) == ["onnx_loss_ignore_index"] * fails


@pytest.mark.parametrize(
    ("option", "opset", "fails"),
    [
        ('<mode="linear">', 20, True),
        ('<mode="nearest">', 20, False),
        ("", 20, False),
        ('<mode="bilinear">', 16, False),
    ],
)
def test_the_modes_of_grid_sample_were_renamed(option, opset, fails):
    ports = "(float[1,1,4,4] x, float[1,2,2,2] at) => (float[1,1,2,2] y)"
    model = read(f"{ports} {{ y = GridSample{option}(x, at) }}", opset)
    assert refusals(model, "2026.2") == ["onnx_grid_sample_mode"] * fails
    assert refusals(model, "2026.3") == []


@pytest.mark.parametrize(("results", "fails"), [("y, mean, spread", True), ("y", False)])
def test_a_layer_norm_that_gives_its_statistics(results, fails):
    text = f"(float[3,4] x) => (float[3,4] y) {{ {results} = LayerNormalization(x, scale) }}"
    model = read(text, scale=random_floats(4))
    assert refusals(model, "2026.2") == ["onnx_layer_norm_statistics"] * fails
    assert refusals(model, "2026.3") == []


@pytest.mark.parametrize(("results", "training"), [("y, mean, spread", 1), ("y", 0)])
def test_a_batch_norm_in_training(results, training):
    text = f"""(float[2,4,3] x) => (float[2,4,3] y)
        {{ {results} = BatchNormalization<training_mode={training}>(x, w, w, w, w) }}"""
    model = read(text, w=np.ones(4, np.float32))
    assert refusals(model, "2026.3") == ["onnx_batch_norm_training"] * training
    assert refusals(model, "2026.4") == []


@pytest.mark.parametrize(
    ("opset", "groups", "scales", "fails"), [(21, 2, 4, True), (21, 4, 4, False), (18, 2, 2, False)]
)
def test_a_group_norm_with_a_scale_for_each_channel(opset, groups, scales, fails):
    text = f"""(float[2,4,3] x) => (float[2,4,3] y)
        {{ y = GroupNormalization<num_groups={groups}>(x, w, w) }}"""
    model = read(text, opset, w=random_floats(scales))
    assert refusals(model, "2026.1") == ["onnx_group_norm_by_channel"] * fails
    assert refusals(model, "2026.2") == []


def test_a_dynamic_signal_is_refused_before_the_application_can_shape_it():
    text = "(float[1,{},1] x) => (y) {{ y = STFT(x, step, , length) }}"
    constants = {"step": np.array(4), "length": np.array(8)}
    shaped = read(text.format("N"), 17, {"x": [1, 32, 1]}, **constants)
    assert refusals(shaped, "2026.4") == ["onnx_stft_dynamic_signal"]
    assert refusals(shaped, "2026.5") == []
    assert refusals(read(text.format(32), 17, **constants), "2026.4") == []


def test_blocks_of_weights_need_zero_points_in_some_releases():
    text = """(float[8,8] x) => (y) {
        w = DequantizeLinear<axis=0, block_size=4>(levels, scales) y = MatMul(x, w) }"""
    model = read(text, levels=np.ones((8, 8), np.int8), scales=random_floats(2, 8))
    assert refusals(model, "2025.0") == ["onnx_dequantise_blocks_without_zero_point"]
    assert refusals(model, "2025.1") == []


def test_a_window_as_long_as_the_readers_default_frame_is_read():
    text = "(float[1,32,1] x) => (y) { y = STFT(x, step, window) }"
    for size, rules in ((8, []), (4, ["onnx_stft_window"])):
        model = read(text, 17, step=np.array(4), window=random_floats(size))
        assert refusals(model, "2026.4") == rules


def test_an_operator_counts_with_its_domain():
    def model_with(op):
        proto = parse(f"(float[2,4] x) => (y) {{ y = {op}(x) }}", 20)
        proto.opset_import.add(domain="com.microsoft", version=1)
        return read_onnx(proto)

    model = model_with("com.microsoft.FastGelu")
    (found,) = Checker(model).assess(resolve_target("cpu", openvino="2025.0")).diagnostics
    assert found.message.endswith("operations: com.microsoft.FastGelu")
    assert refusals(model, "2025.1") == []
    assert refusals(model_with("Gelu"), "2024.0") == []
