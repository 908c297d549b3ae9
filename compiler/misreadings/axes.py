"""Reductions, normalisations and operators that move data along axes."""

import math

from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.misreadings.terms import Spelling, Term

_LAST_OPSET_THAT_FLATTENS = 12
_FIRST_OPSET_WITH_SCALE_BY_CHANNEL = 21
_OLD_EPSILON = 1e-9
_END = 2**63 - 1
# What comes before and after the sum.
_AROUND_SUM = {
    "ReduceL1": ("Abs", None),
    "ReduceL2": ("Mul", "Sqrt"),
    "ReduceLogSum": (None, "Log"),
    "ReduceLogSumExp": ("Exp", "Log"),
    "ReduceMean": (None, None),
    "ReduceSumSquare": ("Mul", None),
}


def _leaves_an_axis(node: OnnxNode, axes: list[int] | None) -> bool:
    """Without its axes, a reduction is over all."""
    return axes is None or len(axes) != node.input().rank


def has_axes_input(node: OnnxNode) -> bool:
    if reduces_nothing(node):
        return True
    axes = node.input(1).integers()
    return node.has(1) and axes != [] and _leaves_an_axis(node, axes)


def has_axes_attribute(node: OnnxNode, opsets: list[int]) -> bool:
    axes = node.attrs.get("axes")
    return node.opset in opsets and bool(axes) and _leaves_an_axis(node, axes)


def reduces_nothing(node: OnnxNode) -> bool:
    has_no_axes = not node.has(1) or node.input(1).shape == (0,)
    return bool(node.attrs.get("noop_with_empty_axes")) and has_no_axes


def reduce_by_sum(s: Spelling) -> list[Term]:
    """ReduceSum is read right in every operator set."""
    node, data = s.node, s.input()
    require(node.op in _AROUND_SUM and data.dtype.is_float)
    first, last = _AROUND_SUM[node.op]
    terms = data * data if first == "Mul" else data.op(first) if first else data
    if not reduces_nothing(node):
        axes = s.input(1) if node.has(1) else node.attrs.get("axes")
        terms = terms.op("ReduceSum", axes=axes, keepdims=node.attrs.get("keepdims", 1))
    if node.op == "ReduceMean":
        counts = [term.shape.op("ReduceProd", keepdims=0) for term in (data, terms)]
        return [terms / (counts[0] / counts[1]).cast(data.dtype)]
    return [terms.op(last) if last else terms]


def flattens_several_axes(node: OnnxNode, opsets: list[int]) -> bool:
    """Up to operator set 12, all axes from `axis` on count as one."""
    shape, axis = node.input().shape, node.attrs.get("axis", 1)
    return node.opset in opsets and bool(shape) and math.prod(shape[axis:][1:]) != 1


def softmax_of_rows(s: Spelling) -> list[Term]:
    require(s.node.opset <= _LAST_OPSET_THAT_FLATTENS)
    (rows,) = s.again({0: s.input().op("Flatten", axis=s.node.attrs.get("axis", 1))}, axis=1)
    return [rows.op("Reshape", s.input().shape)]


def cuts_shape(node: OnnxNode) -> bool:
    sizes = range(node.input().rank or _END)
    return sizes[node.attrs.get("start") : node.attrs.get("end")] != sizes


def shape_then_slice(s: Spelling) -> list[Term]:
    return [s.input().shape.part(s.node.attrs.get("start", 0), s.node.attrs.get("end", _END), 0)]


def splits_unevenly(node: OnnxNode) -> bool:
    size, count = node.size(0, node.attrs.get("axis", 0)), node.attrs.get("num_outputs")
    return bool(size and count and size % count)


def with_split_lengths(s: Spelling) -> list[Term]:
    size, count = s.node.size(0, s.node.attrs.get("axis", 0)) or 0, s.node.attrs["num_outputs"]
    usual = -(-size // count)
    lengths = [min(usual, max(size - place * usual, 0)) for place in range(count)]
    return s.again({1: s.constant(lengths)}, num_outputs=None)


def puts_depth_first(node: OnnxNode) -> bool:
    return node.attrs.get("mode") == "CRD" and node.size(0, 1) != 1


def has_other_epsilon(node: OnnxNode) -> bool:
    return not math.isclose(node.attrs.get("epsilon", _OLD_EPSILON), _OLD_EPSILON, abs_tol=1e-6)


def scales_by_channel(node: OnnxNode) -> bool:
    is_by_channel = node.opset >= _FIRST_OPSET_WITH_SCALE_BY_CHANNEL
    return is_by_channel and node.size(1, 0) != node.attrs.get("num_groups")


def gives_statistics(node: OnnxNode) -> bool:
    return len(node.proto.output) > 1


def trains(node: OnnxNode) -> bool:
    return bool(node.attrs.get("training_mode"))


def ignores_a_class(node: OnnxNode) -> bool:
    return "ignore_index" in node.attrs


def has_new_mode_name(node: OnnxNode) -> bool:
    return node.attrs.get("mode") in ("linear", "cubic")


def with_default_mode(s: Spelling) -> list[Term]:
    require(s.node.attrs["mode"] == "linear")
    return s.again(mode=None)
