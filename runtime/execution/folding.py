"""Computes, at full precision, the constants that layers read."""

from collections import Counter
from collections.abc import Collection, Iterator

from xpusim.compiler.dtypes import Array
from xpusim.compiler.frontend.weights import constant_array
from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.runtime.execution.control_flow import BodyRunner, control_flow_step
from xpusim.runtime.execution.host_model import computed_as
from xpusim.runtime.execution.steps import make_step
from xpusim.runtime.execution.storage import rounded_constant


def fold_constants(
    graph: Graph, wanted: Collection[Tensor], body_runner: BodyRunner
) -> Iterator[tuple[Tensor, Array]]:
    """Each wanted constant, once. Nothing is kept longer than a later node needs it."""
    nodes = _nodes_behind(graph, wanted)
    produced = {tensor for node in nodes for tensor in node.outputs}
    yield from ((tensor, constant_array(tensor)) for tensor in wanted if tensor not in produced)
    readers = Counter(tensor for node in nodes for tensor in set(node.inputs))
    values: dict[Tensor, Array] = {}
    for node in nodes:
        for tensor in node.inputs:
            if tensor not in values:
                values[tensor] = rounded_constant(constant_array(tensor), computed_as(tensor))
        for tensor, result in _fold(node, values, body_runner).items():
            if tensor in wanted:
                yield tensor, result
            if readers[tensor]:
                values[tensor] = result
        for tensor in set(node.inputs):
            readers[tensor] -= 1
            if not readers[tensor]:
                del values[tensor]


def _fold(node: Node, values: dict[Tensor, Array], body_runner: BodyRunner) -> dict[Tensor, Array]:
    outputs = {tensor: computed_as(tensor) for tensor in node.outputs}
    if node.bodies:
        return control_flow_step(node, {}, outputs, body_runner).run(values)
    data, *others = dict.fromkeys(node.inputs)
    constants = {tensor: values[tensor] for tensor in others if not tensor.dtype.is_float}
    inputs = {tensor: computed_as(tensor) for tensor in (data, *others) if tensor not in constants}
    return make_step([node], inputs, constants, outputs).run(values)


def _nodes_behind(graph: Graph, wanted: Collection[Tensor]) -> list[Node]:
    needed, nodes = set(wanted), []
    for node in reversed(graph.nodes):
        if node.is_constant and not needed.isdisjoint(node.outputs):
            nodes.append(node)
            needed.update(node.inputs)
    return nodes[::-1]
