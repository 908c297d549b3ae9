"""The real plugin accepted each of these once it was fixed."""

import onnx
import pytest

import xpusim
from tests.graphs import parse, read


@pytest.mark.parametrize(
    ("graph", "rule"),
    [
        ("(int32[2,4] x, int32[2,4] n) => (y) { y = Mod(x, n) }", "gpu_signed_remainder"),
        ("(int32[4] x, int32[4] n) => (y) { y = Pow(x, n) }", "gpu_integer_power"),
        ("(float[4] x, float[4] slope) => (y) { y = PRelu(x, slope) }", "gpu_low_rank_prelu"),
    ],
)
def test_a_refusal_of_the_gpu_plugin_is_cured(tmp_path, graph, rule):
    onnx.save(parse(graph), tmp_path / "model.onnx")
    result = xpusim.fix(tmp_path / "model.onnx", platform="mtl-gpu", allow="values")
    assert result.fixed and [change.rule for change in result.changes] == [rule]


@pytest.mark.parametrize(("offset", "verdict"), [(1, "compiles"), (-1, "wrong_results")])
def test_the_remainder_of_an_index_needs_no_cure(offset, verdict):
    text = """(float[1,80] x) => (y) {
        best, at = TopK(x, count) moved = Add(at, offset) y = Mod(moved, count) }"""
    model = read(text, count=[5], offset=[offset])
    assert xpusim.matrix(model, platform="mtl-gpu", driver="latest").cells[0].verdict == verdict
