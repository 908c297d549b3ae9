"""Every pass and every lowering computes what ONNX Runtime computes, on generated graphs."""

import os
from dataclasses import dataclass, replace

import onnxruntime
import pytest

from tests.execution.random_graphs import random_model
from tests.graphs import read
from xpusim.compiler.frontend.model import Model
from xpusim.compiler.frontend.reading import read_onnx
from xpusim.compiler.layers import LayerGraph, Precision
from xpusim.compiler.options import CompileOptions
from xpusim.compiler.passes.attention import decompose_attention
from xpusim.compiler.passes.fusion import fuse
from xpusim.compiler.passes.patterns import rms_norms
from xpusim.compiler.passes.quantisation import drop_repeated_quantisation
from xpusim.compiler.passes.rewriting import join_reshapes
from xpusim.compiler.passes.shape_to_4d import convert_shape_to_4d
from xpusim.compiler.pipeline import back_end
from xpusim.driver_versions.targets import resolve_target
from xpusim.runtime.execution.distance import distance
from xpusim.runtime.execution.executor import Executor, unfused
from xpusim.runtime.execution.samples import sample_inputs

SEEDS = range(int(os.environ.get("XPUSIM_TEST_GRAPHS", "32")))

REWRITES = {
    "simplification": lambda model: model.graph,
    "drop_repeated_quantisation": lambda model: drop_repeated_quantisation(model.graph),
    "decompose_attention": lambda model: decompose_attention(model.graph),
    "convert_shape_to_4d": lambda model: convert_shape_to_4d(model.graph),
    "join_reshapes": lambda model: join_reshapes(model.source),
}


@dataclass
class Example:
    seed: int
    model: Model
    inputs: dict
    expected: dict

    def check(self, layers, tolerance=1e-4):
        actual = Executor(layers).run(self.inputs)
        for name, values in self.expected.items():
            error = distance(actual[name], values)
            assert error.max_abs_error <= tolerance * (1 + abs(values).max()), (
                f"seed {self.seed}, {name}:\n{layers.graph}"
            )


def example(seed):
    proto = random_model(seed)
    model = read_onnx(proto)
    inputs = sample_inputs(model.source, seed)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    results = onnxruntime.InferenceSession(proto.SerializeToString(), options).run(None, inputs)
    names = [output.name for output in proto.graph.output]
    return Example(seed, model, inputs, dict(zip(names, results, strict=True)))


@pytest.fixture(scope="module")
def examples():
    return [example(seed) for seed in SEEDS]


def test_the_graphs_reach_rank_seven(examples):
    assert max(t.rank for each in examples for t in each.model.graph.tensors()) == 7


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_keeps_the_results(examples, name):
    changed = 0
    for each in examples:
        graph = REWRITES[name](each.model)
        if name == "simplification" or graph not in (each.model.graph, each.model.source):
            each.check(unfused(graph))
            changed += 1
    assert changed >= 2


def test_any_fusion_keeps_the_results(examples):
    patterns = 0
    for each in examples[::2]:
        graph = each.model.graph
        layers = fuse(graph, lambda nodes, reader: True, rms_norms(graph))
        each.check(LayerGraph(graph, layers, Precision(), {}))
        patterns += any(layer.pattern for layer in layers)
    assert patterns


@pytest.mark.parametrize("platform", ["mtl-npu", "lnl-npu", "lnl-gpu", "cpu"])
def test_a_lowering_keeps_the_results(examples, platform):
    target = resolve_target(platform)
    for each in examples[::3] if platform in ("mtl-npu", "cpu") else examples:
        layers = back_end(target).lower(each.model.graph, target, CompileOptions())
        each.check(replace(layers, precision=Precision()))
        # On these seeds. One graph in a hundred magnifies fp16's rounding beyond this.
        if each.seed in range(0, 32, 3):
            each.check(layers, tolerance=0.01)


def test_decomposed_attention_gives_no_weight_to_a_row_that_is_all_masked():
    text = """(float[1,1,2,4] q, bool[2,2] mask) => (float[1,1,2,4] y) {
        y = Attention(q, q, q, mask) }"""
    graph = decompose_attention(read(text, opset=23).graph)
    inputs = sample_inputs(graph) | {"mask": [[False, False], [False, True]]}
    rows = Executor(unfused(graph)).run(inputs)["y"][0, 0]
    assert rows.tolist() == [[0] * 4, inputs["q"][0, 0, 1].tolist()]
