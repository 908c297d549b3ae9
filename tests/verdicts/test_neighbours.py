"""Graphs that a real compiler failed on, beside near neighbours that it compiled."""

import numpy as np
import pytest

from tests.graphs import random_floats, read
from xpusim.compiler.checks.assess import Checker
from xpusim.driver_versions.targets import resolve_target


def rules_of(text, openvino="2026.5", **constants):
    target = resolve_target("4000", openvino=openvino, compiler="bundled")
    found = Checker(read(text, **constants)).assess(target)
    return [diagnostic.rule for diagnostic in found.diagnostics]


@pytest.mark.parametrize(
    ("step", "fails"),
    [("Relu(x)", True), ("Add(x, x2)", True), ("Sigmoid(x)", False), ("Mul(x, x2)", False)],
)
def test_scatter_elements_fails_after_work_on_the_dpu(step, fails):
    text = f"""(float[1,8,6,12] x, float[1,8,6,12] x2, int32[1,8,6,1] at, float[1,8,6,1] new)
        => (float[1,8,6,12] y) {{ a = {step} y = ScatterElements<axis=-1>(a, at, new) }}"""
    assert rules_of(text) == ["scatter_into_reordered"] * fails


@pytest.mark.parametrize(
    ("step", "openvino", "fails"),
    [("Transpose", "2026.3", True), ("Transpose", "2026.2", False), ("Relu", "2026.5", False)],
)
def test_top_k_with_two_outputs_fails_after_a_transpose(step, openvino, fails):
    text = f"(float[6,8] x) => (float[?,2] y, int64[?,2] at) {{ a = {step}(x) y, at = TopK(a, k) }}"
    assert rules_of(text, openvino, k=[2]) == ["top_k_of_reordered"] * fails


@pytest.mark.parametrize(
    ("shape", "pads", "fails"), [("4,5", [0, 0, 0, 1], True), ("4", [0, 1], False)]
)
def test_only_a_vector_is_padded_with_a_runtime_value(shape, pads, fails):
    padded = shape[:-1] + "?"
    text = f"(float[{shape}] x, float value) => (float[{padded}] y) {{ y = Pad(x, pads, value) }}"
    assert rules_of(text, pads=pads) == ["pad_runtime_value_layout"] * fails


@pytest.mark.parametrize(
    ("indices", "openvino", "fails"),
    [
        ([[0, 0], [0, 7]], "2026.2", True),
        ([[0, 0], [0, 7]], "2026.3", False),
        ([[[0, 2], [0, 5]]], "2026.0", False),
    ],
)
def test_scatter_nd_lists_its_indices_along_the_first_long_axis(indices, openvino, fails):
    text = "(float[1,8,4] x) => (float[1,8,4] y) { y = ScatterND(x, at, new) }"
    new = random_floats(*np.shape(indices)[:-1], 4)
    found = rules_of(text, openvino, at=indices, new=new)
    assert found == ["scatter_listed_along_other_axis"] * fails


@pytest.mark.parametrize(("op", "fails"), [("GreaterOrEqual", True), ("LessOrEqual", False)])
def test_one_comparison_cannot_be_joined_with_booleans(op, fails):
    text = f"""(float[2,4] x, float[2,4] z, bool[2,4] b) => (bool[4,4] y)
        {{ a = {op}(x, z) y = Concat<axis=0>(a, b) }}"""
    assert rules_of(text, "2026.2") == ["comparison_joined_with_booleans"] * fails


@pytest.mark.parametrize(
    ("step", "result", "fails"), [("Sin(a)", "1,2,5,8", True), ("Reshape(a, to)", "4,20", False)]
)
def test_a_reshape_hides_the_wrong_shape_of_a_reversal(step, result, fails):
    text = f"""(float[1,5,5,8] x) => (float[{result}] y)
        {{ a = Slice(x, begin, end, axes, steps) y = {step} }}"""
    bounds = {"begin": [2, -1], "end": [-1, -9999], "axes": [1, 3], "steps": [1, -1]}
    assert rules_of(text, to=[4, 20], **bounds) == ["reversing_slice_that_cuts"] * fails


@pytest.mark.parametrize(("batch", "fails"), [(2, True), (1, False)])
def test_a_transposed_convolution_of_volumes_takes_no_batch(batch, fails):
    text = f"(float[{batch},2,2,6,4] x) => (float[{batch},5,4,8,6] y) {{ y = ConvTranspose(x, w) }}"
    assert rules_of(text, w=random_floats(2, 5, 3, 3, 3)) == ["batched_deconvolution_3d"] * fails


@pytest.mark.parametrize(("to", "fails"), [([1, 3, 2, 3, 6, 6], True), ([3, 2, 3, 6, 6], False)])
def test_an_expand_of_rank_5_cannot_gain_axes_behind_a_leading_one(to, fails):
    text = "(float[1,2,3,6,6] x) => (float[648] y) { a = Expand(x, to) y = Reshape(a, flat) }"
    assert rules_of(text, "2026.4", to=to, flat=[-1]) == ["expand_beyond_rank5"] * fails


@pytest.mark.parametrize(
    ("window", "fill", "rules"),
    [
        ("Conv(a, w)", 0, ["convolution_of_padded_channels"]),
        ("Conv(a, w)", 1, []),
        ("MaxPool<kernel_shape=[3,3]>(a)", 0, ["window_padded_off_plane"]),
        ("AveragePool<kernel_shape=[3,3]>(a)", 0, []),
    ],
)
def test_channels_of_zeros_are_lost_when_the_pad_is_fused(window, fill, rules):
    text = f"(float[1,4,6,6] x) => (float[1,?,4,4] y) {{ a = Pad(x, pads, fill) y = {window} }}"
    constants = {"pads": [0, 1, 0, 0] * 2, "fill": np.float32(fill), "w": random_floats(8, 6, 3, 3)}
    assert rules_of(text, **constants) == rules


@pytest.mark.parametrize(
    ("heads", "rows", "fails"), [(4, 13, True), (3, 13, False), (4, 32, False)]
)
def test_attention_to_its_own_queries_needs_whole_blocks(heads, rows, fails):
    text = f"""(float[1,{heads},{rows},8] x) => (float[1,{heads},{rows},8] y) {{
        keys = Transpose<perm=[0,1,3,2]>(x) scores = MatMul(x, keys)
        weights = Softmax(scores) y = MatMul(weights, x) }}"""
    assert rules_of(text) == ["attention_to_own_queries"] * fails


@pytest.mark.parametrize(
    ("branch", "is_taken", "rules"),
    [
        ("q = Gather<axis=1>(x, at)", True, ["constant_branch_shares_buffer"]),
        ("q = Gather<axis=1>(x, at)", False, []),
        ("q = Add(x, row)", True, []),
        ("s = Cast<to=5>(x) t = Add(s, s) q = Cast<to=1>(t)", False, []),
    ],
)
def test_only_the_branch_that_a_constant_condition_takes_counts(branch, is_taken, rules):
    text = f"""(float[2,4] x) => (float[2,?] y) {{ y = If<
        then_branch=a () => (float[2,?] q) {{ {branch} }},
        else_branch=b () => (float[2,?] p) {{ p = Relu(x) }}>(condition) }}"""
    constants = {"condition": np.array(is_taken), "at": [3, 0, 2], "row": random_floats(4)}
    assert rules_of(text, **constants) == rules
    assert rules_of(text, "2026.0", **constants) == []


@pytest.mark.parametrize(
    ("last", "openvino", "fails"),
    [
        ("MatMul(p, v)", "2026.3", True),
        ("MatMul(p, v)", "2026.2", False),
        ("Sin(p)", "2026.3", False),
    ],
)
def test_attention_is_fused_into_an_operator_that_takes_no_f64(last, openvino, fails):
    text = f"""(double[4,8,6] q, double[4,6,6] k, double[4,6,6] v) => (double[4,8,6] y)
        {{ s = MatMul(q, k) p = Softmax(s) y = {last} }}"""
    assert rules_of(text, openvino) == ["f64_attention"] * fails
