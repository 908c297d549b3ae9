"""Spells ONNX Runtime's MatMulNBits out as the operators that OpenVINO would make of it.

OpenVINO's own importer insists on the weights' bytes, which are most of an int4 language model.
"""

from collections import Counter

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_TYPE_OF_BITS = {4: TensorProto.UINT4, 8: TensorProto.UINT8}


def expand_packed_products(graph: onnx.GraphProto) -> None:
    """Any form that this does not know is left to OpenVINO."""
    if not any(node.op_type == "MatMulNBits" for node in graph.node):
        return
    uses = Counter(name for node in graph.node for name in node.input)
    # A tensor is retyped in place, so nothing else may read it.
    private = {tensor.name: tensor for tensor in graph.initializer if uses[tensor.name] == 1}
    nodes = []
    for node in graph.node:
        expansion = _expansion(node, private, graph) if node.op_type == "MatMulNBits" else None
        nodes += expansion or [node]
    del graph.node[:]
    graph.node.extend(nodes)


def _expansion(
    node: onnx.NodeProto, tensors: dict[str, TensorProto], graph: onnx.GraphProto
) -> list[onnx.NodeProto] | None:
    sizes = {"bits": 4} | {attribute.name: attribute.i for attribute in node.attribute}
    depth, width, block = (sizes.get(name, 0) for name in ("K", "N", "block_size"))
    data, weight, scales, zero_points, group_index, bias = [*node.input, *[""] * 6][:6]
    packed = [tensors.get(name) for name in (weight, zero_points) if name]
    is_raw = all(t and t.data_type == TensorProto.UINT8 and not t.int32_data for t in packed)
    bits = sizes["bits"]
    if not (is_raw and weight and scales in tensors and bits in _TYPE_OF_BITS) or group_index:
        return None
    if min(depth, width, block) <= 0:
        return None
    blocks, float_type = -(-depth // block), tensors[scales].data_type
    nodes: list[onnx.NodeProto] = []

    def add(op: str, *inputs: str | list[int], **attrs: int | list[int]) -> str:
        name = f"{node.output[0]}/{op}_{len(nodes)}"
        operands = [
            item if isinstance(item, str) else stored(f"{name}_{port}", np.array(item))
            for port, item in enumerate(inputs)
        ]
        nodes.append(helper.make_node(op, operands, [name], **attrs))  # type: ignore[arg-type]
        return name

    def stored(name: str, values: np.ndarray) -> str:
        graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def as_floats(name: str, shape: list[int]) -> str:
        tensors[name].data_type = _TYPE_OF_BITS[bits]
        tensors[name].dims[:] = shape
        return add("Cast", name, to=float_type)

    if zero_points:
        per_byte = 8 // bits
        padded = -(-blocks // per_byte) * per_byte  # Each row starts on a byte.
        offsets = as_floats(zero_points, [width, padded, 1])
        offsets = offsets if padded == blocks else add("Slice", offsets, [0], [blocks], [1])
    else:
        middle = np.array(2 ** (bits - 1), helper.tensor_dtype_to_np_dtype(float_type))
        offsets = stored(f"{node.output[0]}/zero_point", middle)
    tensors[scales].dims[:] = [width, blocks, 1]
    scaled = add("Mul", add("Sub", as_floats(weight, [width, blocks, block]), offsets), scales)
    matrix = add("Reshape", scaled, [width, blocks * block])
    if blocks * block != depth:
        matrix = add("Slice", matrix, [0], [depth], [1])
    product = add("MatMul", data, add("Transpose", matrix, perm=[1, 0]))
    if bias:
        add("Add", product, bias)
    nodes[-1].name, nodes[-1].output[0] = node.name, node.output[0]
    return nodes
