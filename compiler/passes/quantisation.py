"""Finds which tensors a device can hold as integers, and drops needless quantisation."""

from dataclasses import dataclass

from xpusim.compiler.dtypes import DType
from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.operators import MOVEMENTS, VIEWS
from xpusim.compiler.passes.rewriting import Replacement, replace_nodes

# Each output element is one of the input's, so it lies on the input's grid.
_GRID_KEEPING = (VIEWS | MOVEMENTS | {"MaxPool", "ReduceMax", "ReduceMin"}) - {"Concat", "Pad"}
_SCALING = frozenset({"Multiply", "Divide"})
_SHIFTING = frozenset({"Subtract", "Add"})


@dataclass(frozen=True)
class WeightEncoding:
    """How a constant is stored before the graph converts, shifts and scales it."""

    dtype: DType
    group_size: int  # Elements that share a scale; 0 if it has none.
    has_zero_point: bool


def _grid_type(node: Node) -> DType | None:
    levels = node.attrs["levels"]
    if levels > 256:
        return None
    is_signed = levels % 2 == 1
    if levels <= 16 and node.is_constant:
        return DType.I4 if is_signed else DType.U4
    return DType.I8 if is_signed else DType.U8


def quantised_tensors(graph: Graph) -> dict[Tensor, DType]:
    """The float tensors, activations and weights, that are integers times a scale.

    They come from a FakeQuantize or from a conversion of a narrow type, and stay so through
    operators that only move values or apply a constant scale to freshly converted ones.
    """
    found: dict[Tensor, DType] = {}
    dequantising: set[Tensor] = set()
    for node in graph.nodes:
        op, dtype = node.op, None
        if op == "FakeQuantize":
            dtype = _grid_type(node)
        elif op == "Convert":
            source = node.inputs[0]
            is_narrow = source.dtype.bits <= 8 and source.dtype is not DType.BOOLEAN
            dtype = source.dtype if is_narrow else found.get(source)
            if is_narrow or source in dequantising:
                dequantising.add(node.output)
        elif not found or not node.inputs:
            continue
        elif op in _GRID_KEEPING:
            dtype = found.get(node.inputs[0])
            if node.inputs[0] in dequantising and node.is_constant:
                dequantising.update(node.outputs)
        elif op == "Concat":
            types = {found.get(tensor) for tensor in node.inputs}
            dtype = types.pop() if len(types) == 1 else None
        elif op in _SCALING or op in _SHIFTING:
            data, other = _data_and_parameter(node)
            if other.is_constant and (
                data in dequantising or (data.is_constant and op in _SCALING)
            ):
                dtype = found.get(data)
                if op in _SHIFTING or data.is_constant:
                    dequantising.add(node.output)
        if dtype is not None:
            for tensor in node.outputs:
                if tensor.dtype.is_float:
                    found[tensor] = dtype
    return found


def _data_and_parameter(node: Node) -> tuple[Tensor, Tensor]:
    left, right = node.inputs
    swapped = (
        node.op == "Multiply"
        and left.is_constant
        and (not right.is_constant or left.elements < right.elements)
    )
    return (right, left) if swapped else (left, right)


def weight_encoding(graph: Graph, weight: Tensor) -> WeightEncoding:
    """Follow a constant operand back to the tensor that the file stores."""
    group_size, has_zero_point = 0, False
    while (node := graph.producers.get(weight)) is not None:
        if node.op == "FakeQuantize":
            scales = max(tensor.elements for tensor in node.inputs[3:])
            return WeightEncoding(
                _grid_type(node) or weight.dtype, weight.elements // scales, False
            )
        if node.op in _SCALING or node.op in _SHIFTING:
            weight, parameter = _data_and_parameter(node)
            if node.op in _SCALING:
                group_size = weight.elements // max(parameter.elements, 1)
            else:
                has_zero_point = True
        elif node.op == "Convert" or node.op in _GRID_KEEPING:
            weight = node.inputs[0]
        else:
            break
    return WeightEncoding(weight.dtype, group_size, has_zero_point)


def drop_repeated_quantisation(graph: Graph) -> Graph:
    """Turn a FakeQuantize into a view where its input already lies on its grid.

    Quantisers put one after every reshape, transpose and pool.
    """
    grid_of: dict[Tensor, Node] = {}

    def replace(node: Node) -> list[Node] | None:
        earlier = grid_of.get(node.inputs[0]) if grid_of and node.inputs else None
        if earlier is not None and node.op in _GRID_KEEPING:
            grid_of.update(dict.fromkeys(node.outputs, earlier))
        if node.op != "FakeQuantize" or _scalar_range(node) is None:
            return None
        grid_of[node.output] = node
        if earlier is None or _scalar_range(earlier) != _scalar_range(node):
            return None
        if not node.output.is_static or node.output.shape != node.inputs[0].shape:
            return None
        new = Replacement(node)
        new.reshape_into(node.inputs[0], node.output)
        return new.nodes

    return replace_nodes(graph, replace)


def _scalar_range(node: Node) -> tuple[float, float, int] | None:
    """Low, high and levels, if they hold for the whole tensor and are the same in and out."""
    limits = [tensor.value for tensor in node.inputs[1:]]
    numbers = [float(limit.item()) for limit in limits if limit is not None and limit.size == 1]
    if len(numbers) != len(limits) or numbers[:2] != numbers[2:]:
        return None
    return numbers[0], numbers[1], node.attrs["levels"]
