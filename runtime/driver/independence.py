"""Proves that a model treats the samples of a batch separately and alike.

It compares the graph with its twin for one sample. A tensor whose shape differs holds the samples
one after another along exactly one axis, and every node must be known to keep it so.
"""

import math
from collections import Counter

from xpusim.compiler import operators as ops
from xpusim.compiler.graph import Graph, Node, Tensor

# These keep the samples apart if the batch is on axis 0 of the data.
_PER_IMAGE = ops.CONVOLUTIONS | ops.POOLS | {
    "AdaptiveAvgPool", "AdaptiveMaxPool", "BatchNormInference", "DepthToSpace", "GridSample",
    "GroupNormalization", "Interpolate", "ScaledDotProductAttention", "SpaceToDepth",
    *ops.RECURRENT,
}  # fmt: skip
# These do if they work along other axes, named by an attribute or by an input of this number.
_ALONG_AXES: dict[str, str | int] = {
    **dict.fromkeys(("Concat", "LogSoftmax", "ShuffleChannels", "Softmax", "TopK"), "axis"),
    **dict.fromkeys(("CumSum", "LRN", "MVN", "NormalizeL2", "Split", "VariadicSplit"), 1),
    "Gather": 2,
}
# These do if the batch survives them, which the shapes show.
_BY_SHAPE = ops.ELEMENTWISE | ops.REDUCTIONS | {"Broadcast", "ConvertLike", "MatMul", "Transpose"}
# Their further inputs give the output's shape, and so may hold the size of the batch.
_SIZED = frozenset({"Broadcast", "Interpolate", "Reshape"})


def node_across_samples(whole: Graph, single: Graph) -> Node | None:
    """The first node that combines samples, tells them apart, or is not known not to."""
    batch = whole.inputs[0].tensor.shape[0]
    twins = _by_identity(single)
    axes = {port.tensor: 0 for port in whole.inputs}  # Of the tensors that hold the batch.
    counts: set[Tensor] = set()  # Shape arithmetic whose values depend on the batch's size.
    for identity, node in _by_identity(whole).items():
        twin = twins.get(identity)
        if twin is None or len(twin.outputs) != len(node.outputs):
            return node
        for tensor, one in zip(node.outputs, twin.outputs, strict=True):
            if tensor.shape != one.shape or not tensor.is_static:
                if (axis := _batch_axis(tensor, one, batch)) is None:
                    return node
                axes[tensor] = axis
        operands = node.inputs[:1] if node.op in _SIZED else node.inputs
        if node.op == "ShapeOf":
            counts.update(node.outputs if node.inputs[0] in axes else ())
        elif any(tensor in axes for tensor in (*node.inputs, *node.outputs)):
            if counts.intersection(operands) or not _keeps_apart(node, whole, axes):
                return node
        elif counts.intersection(operands) and not _picks_other_sizes(node, whole, axes):
            counts.update(node.outputs)
    return None


def _by_identity(graph: Graph) -> dict[tuple[str, str, int], Node]:
    """Keys that survive reading a model again, which the names of added nodes do not."""
    seen: Counter[tuple[str, str]] = Counter()
    nodes = {}
    for node in graph.nodes:
        seen[node.origin, node.op] += 1
        nodes[node.origin, node.op, seen[node.origin, node.op]] = node
    return nodes


def _batch_axis(tensor: Tensor, one: Tensor, batch: int) -> int | None:
    if not tensor.is_static or tensor.rank != one.rank:
        return None
    differing = [axis for axis, size in enumerate(tensor.shape) if size != one.shape[axis]]
    if len(differing) == 1 and tensor.shape[differing[0]] == batch * one.shape[differing[0]]:
        return differing[0]
    return None


def _picks_other_sizes(node: Node, graph: Graph, axes: dict[Tensor, int]) -> bool:
    """Whether it takes entries other than the batch's from a shape."""
    source = graph.producers.get(node.inputs[0])
    if node.op != "Gather" or source is None or source.op != "ShapeOf":
        return False
    return _avoids(node.inputs[1].integers(), source.inputs[0], axes)


def _axes_named(operand: Tensor, graph: Graph) -> list[int] | None:
    """ONNX's reader writes "this axis and all after it" as a Range, which is not yet folded."""
    source = graph.producers.get(operand)
    if source is None or source.op != "Range" or source.inputs[2].integers() != [1]:
        return operand.integers()
    start = source.inputs[0].integers()
    if start is None or not operand.is_static:
        return None
    return list(range(start[0], start[0] + operand.elements))


def _avoids(named: list[int] | None, tensor: Tensor, axes: dict[Tensor, int]) -> bool:
    return named is not None and all(axis % tensor.rank != axes.get(tensor) for axis in named)


def _keeps_apart(node: Node, graph: Graph, axes: dict[Tensor, int]) -> bool:
    if not all(tensor in axes for tensor in node.outputs):
        return False
    data, axis = node.inputs[0], axes.get(node.inputs[0])
    if node.op in _BY_SHAPE:
        return node.op != "MatMul" or not _contracts_batch(node, axes)
    if node.op in _PER_IMAGE:
        return axis == 0 and axes[node.output] == 0
    if axis is None:  # A table, looked up by each sample's own indices.
        return node.op == "Gather" and not node.attrs.get("batch_dims")
    if node.op in ops.VIEWS:  # The same count of entries must lie ahead of the batch.
        return math.prod(data.shape[:axis]) == math.prod(node.output.shape[: axes[node.output]])
    if (place := _ALONG_AXES.get(node.op)) is not None:
        if isinstance(place, str):
            return _avoids([int(node.attrs[place])], data, axes)
        named = _axes_named(node.inputs[place], graph) if place < len(node.inputs) else None
        return _avoids(named, data, axes)
    operands = [tensor.integers() for tensor in node.inputs[1:]]
    if node.op == "Slice":
        return len(operands) > 3 and _avoids(operands[3], data, axes)
    if node.op == "Pad":
        return all(pads is not None and pads[axis] == 0 for pads in operands[:2])
    if node.op == "Tile":
        return (
            (repeats := operands[0]) is not None
            and len(repeats) == data.rank
            and repeats[axis] == 1
        )
    if node.op == "StridedSlice":  # With the batch's size kept, only a reversal could move samples.
        return len(operands) < 3 or (operands[2] is not None and min(operands[2], default=1) > 0)
    return False


def _contracts_batch(node: Node, axes: dict[Tensor, int]) -> bool:
    left, right = node.inputs
    summed = (
        -2 if node.attrs["transpose_a"] and left.rank > 1 else -1,
        -1 if node.attrs["transpose_b"] or right.rank == 1 else -2,
    )
    return not (_avoids([summed[0]], left, axes) and _avoids([summed[1]], right, axes))
