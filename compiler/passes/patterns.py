"""Groups of nodes that devices run as one kernel."""

from collections.abc import Iterator

from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.passes.fusion import Pattern


def rms_norms(graph: Graph) -> Iterator[Pattern]:
    """x / sqrt(mean(x * x) + epsilon), however the square and the division are written."""
    for mean in graph.nodes:
        if mean.op != "ReduceMean" or mean.is_constant:
            continue
        square = graph.producers.get(mean.inputs[0])
        if square is None or not _is_square(square) or graph.sole_consumer(square.output) is None:
            continue
        if tail := _normalising_tail(graph, mean.output, square.inputs[0]):
            yield "RMS", [square, mean, *tail]


def _is_square(node: Node) -> bool:
    if node.op == "Multiply":
        return node.inputs[0] is node.inputs[1]
    return node.op == "Power" and _scalar(node.inputs[1]) == 2


def _scalar(tensor: Tensor) -> float | None:
    return (
        float(tensor.value.item()) if tensor.value is not None and tensor.value.size == 1 else None
    )


def _normalising_tail(graph: Graph, mean: Tensor, data: Tensor) -> list[Node]:
    """The nodes from the mean square to the normalised data, if they are just that."""
    tail: list[Node] = []
    exponent, current = 1.0, mean
    while (node := graph.sole_consumer(current)) is not None:
        others = [tensor for tensor in node.inputs if tensor is not current]
        scalar = _scalar(others[0]) if others else None
        tail.append(node)
        if others == [data]:
            divides = node.op == "Divide" and node.inputs[0] is data and exponent == 0.5
            return tail if divides or (node.op == "Multiply" and exponent == -0.5) else []
        if node.op == "Sqrt":
            exponent /= 2
        elif node.op == "Power" and scalar is not None and node.inputs[0] is current:
            exponent *= scalar
        elif node.op == "Divide" and scalar == 1 and node.inputs[1] is current:
            exponent = -exponent
        elif not (node.op == "Add" and scalar is not None and exponent == 1):
            break
        current = node.output
    return []
