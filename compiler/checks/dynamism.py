"""Works out why each dynamic tensor varies, since the compiler treats the causes differently."""

from dataclasses import dataclass, field
from enum import Flag, auto

from xpusim.compiler.checks.subject import Subject
from xpusim.compiler.graph import DYNAMIC, Graph, Node, Tensor


class Cause(Flag):
    INPUT = auto()  # A model input has a dynamic dimension.
    DATA = auto()  # The size depends on values, as after NonZero.
    SELF_BOUNDED = auto()  # A Range, or a Resize by run-time scales: the compiler assumes a bound.


_NONE = Cause(0)


@dataclass
class Dynamism:
    causes: dict[Tensor, Cause] = field(default_factory=dict)
    """The tensors that the compiler sees as dynamic."""
    from_shapes: set[Tensor] = field(default_factory=set)
    """Values computed from shapes and constants alone."""
    folded: set[Tensor] = field(default_factory=set)
    """Those of them that the compiler can fold, as it sees the shapes as static."""
    nodes: list[Node] = field(default_factory=list)
    """The nodes that read or write a dynamic tensor."""

    def cause(self, node: Node) -> Cause:
        """Why the node's operands vary."""
        found = _NONE
        for tensor in node.inputs:
            found |= self.causes.get(tensor, _NONE)
        return found


def varies_only_in_batch(graph: Graph) -> bool:
    shapes = [port.tensor.shape for port in (*graph.inputs, *graph.outputs)]
    return all(shape[:1] == (DYNAMIC,) and DYNAMIC not in shape[1:] for shape in shapes)


def dynamism(subject: Subject, splits_batch: bool) -> Dynamism:
    """With `splits_batch`, a model that varies only in its batch is compiled for one sample."""
    found = Dynamism()
    if subject.graph.is_static:
        return found
    if not (splits_batch and varies_only_in_batch(subject.graph)):
        inputs = (port.tensor for port in subject.graph.inputs)
        found.causes = {tensor: Cause.INPUT for tensor in inputs if not tensor.is_static}
    for node in subject.graph.nodes:
        if not node.is_constant:
            _trace(node, found)
    return found


def _trace(node: Node, found: Dynamism) -> None:
    varying = [tensor for tensor in node.inputs if not tensor.is_constant]
    if node.op == "ShapeOf" or (varying and found.from_shapes.issuperset(varying)):
        found.from_shapes.update(node.outputs)
        is_known = node.op == "ShapeOf" and node.inputs[0] not in found.causes
        if is_known or found.folded.issuperset(varying):
            found.folded.update(node.outputs)
            return
    cause = found.cause(node)
    dynamic = [tensor for tensor in node.outputs if not tensor.is_static]
    result = cause | _own_cause(node, found) if dynamic else _NONE
    if result:
        found.causes.update(dict.fromkeys(dynamic, result))
    if cause or result:
        found.nodes.append(node)


def _own_cause(node: Node, found: Dynamism) -> Cause:
    if node.op == "NonMaxSuppression":
        # With a constant limit on boxes, the result is padded to that limit.
        return _NONE if node.output.is_bounded else Cause.DATA
    if node.op in ("NonZero", "Unique"):
        return Cause.DATA
    operands = node.inputs if node.op == "Range" else node.inputs[1:]
    sizes = [t for t in operands if not t.is_constant and t not in found.folded]
    if node.op in _SIZED_BY_OPERANDS and sizes:
        if found.from_shapes.issuperset(sizes):
            return Cause.INPUT if Cause.INPUT in found.causes.values() else Cause.DATA
        is_scaled = node.attrs.get("shape_calculation_mode") == "scales"
        return Cause.SELF_BOUNDED if node.op == "Range" or is_scaled else Cause.DATA
    is_explained = any(not tensor.is_static for tensor in node.inputs)
    return _NONE if is_explained or node.op in _SIZED_BY_OPERANDS else Cause.DATA


_SIZED_BY_OPERANDS = frozenset(
    {"Broadcast", "Interpolate", "Pad", "Range", "Reshape", "Slice", "StridedSlice", "Tile", "TopK"}
)
