"""What the passes make of a graph. That they keep its numbers is tested with the executor."""

import numpy as np
import pytest

from tests.graphs import random_floats, read
from xpusim import load_model
from xpusim.compiler.dtypes import DType
from xpusim.compiler.passes.attention import decompose_attention
from xpusim.compiler.passes.fusion import fuse, never
from xpusim.compiler.passes.patterns import rms_norms
from xpusim.compiler.passes.quantisation import (
    WeightEncoding,
    drop_repeated_quantisation,
    quantised_tensors,
    weight_encoding,
)
from xpusim.compiler.passes.shape_to_4d import convert_shape_to_4d


def test_the_darknet_upsample_becomes_a_rank_4_tile():
    graph = read(
        "(float[1,128,13,1,13,1] x) => (float[1,128,13,2,13,2] y) { y = Expand(x, shape) }",
        shape=np.array([1, 128, 13, 2, 13, 2]),
    ).graph
    _, tile, _ = convert_shape_to_4d(graph).nodes
    assert (tile.inputs[0].shape, tile.inputs[1].integers()) == ((1664, 1, 13, 1), [1, 2, 1, 2])


def test_a_chain_of_converted_nodes_needs_no_reshape_of_a_reshape():
    text = "(float[2,3,4,5,6] x) => (float[2,3,4,5,6] y) { a = Exp(x) y = Softmax<axis=2>(a) }"
    nodes = convert_shape_to_4d(read(text).graph).nodes
    assert [node.op for node in nodes] == ["Reshape", "Exp", "Reshape", "Softmax", "Reshape"]


def test_a_broadcast_with_five_runs_stays():
    text = "(float[2,3,4,5,6] a, float[2,1,4,1,6] b) => (float[2,3,4,5,6] y) { y = Add(a, b) }"
    graph = read(text).graph
    assert convert_shape_to_4d(graph) is graph


def test_attention_becomes_two_products_and_a_softmax():
    graph = load_model("zoo:llama:layers=1").graph
    ops = [node.op for node in decompose_attention(graph).nodes]
    assert "ScaledDotProductAttention" not in ops
    assert (ops.count("MatMul"), ops.count("Softmax")) == (10, 1)


@pytest.mark.parametrize(
    ("options", "encoding"),
    [
        ("precision=int8", WeightEncoding(DType.I8, 256, False)),
        ("precision=int4,group=32", WeightEncoding(DType.I4, 32, False)),
        ("precision=fp16", WeightEncoding(DType.F16, 0, False)),
    ],
)
def test_compressed_weights_are_recognised(options, encoding):
    graph = load_model(f"zoo:llama:layers=1,{options}").graph
    weight = graph.producers[graph.outputs[0].tensor].inputs[1]
    assert weight_encoding(graph, weight) == encoding
    assert quantised_tensors(graph).get(weight, DType.F16) is encoding.dtype


@pytest.mark.parametrize(("second_scale", "left"), [(0.1, 1), (0.2, 2)])
def test_only_a_repeat_of_the_same_quantisation_is_dropped(second_scale, left):
    graph = read(
        """(float[1,4,8,8] x) => (float[1,4,4,4] y) {
            q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
            p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(d)
            r = QuantizeLinear(p, t, z) y = DequantizeLinear(r, t, z) }""",
        s=np.float32(0.1),
        t=np.float32(second_scale),
        z=np.uint8(128),
    ).graph
    assert [node.op for node in drop_repeated_quantisation(graph).nodes].count(
        "FakeQuantize"
    ) == left


def test_a_layer_stands_after_all_that_it_reads_and_hides_no_shared_value():
    graph = read(
        """(float[1,32] x) => (float[1,32] y, float[1,32] z) {
            a = MatMul(x, w) b = Exp(x) y = Add(a, b) z = Relu(y) }""",
        w=random_floats(32, 32),
    ).graph
    layers = fuse(graph, lambda layer, reader: layer[0].op == "MatMul")
    assert [[node.op for node in layer.nodes] for layer in layers] == [
        ["Exp"],
        ["MatMul", "Add"],
        ["Relu"],
    ]


def test_rms_norms_are_found():
    graph = load_model("zoo:llama:layers=2").graph
    assert [layer.op for layer in fuse(graph, never, rms_norms(graph))].count("RMS") == 5
