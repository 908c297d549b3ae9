"""Cuts a graph into layers. What may fuse is the back end's choice."""

from collections.abc import Callable, Iterable, Sequence

from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.layers import Layer

# Given a layer's nodes so far, and the only reader of its output: may that reader join it?
FusionPolicy = Callable[[Sequence[Node], Node], bool]

Pattern = tuple[str, Sequence[Node]]


def never(layer: Sequence[Node], reader: Node) -> bool:
    return False


def fuse(
    graph: Graph, may_join: FusionPolicy, patterns: Iterable[Pattern] = ()
) -> tuple[Layer, ...]:
    """Layers that cover every run-time node, each placed where its last node stood.

    A pattern is a name and nodes, in order, of which only the last has readers elsewhere.
    """
    pattern_of = {node: (name, nodes) for name, nodes in patterns for node in nodes}
    # By the output of the layer so far. Re-inserting a layer moves it to its last node's place.
    open_layers: dict[Tensor | Node, tuple[str, list[Node]]] = {}
    for node in graph.nodes:
        if node.is_constant:
            continue
        if node in pattern_of:
            name, members = pattern_of[node]
            if node is not members[-1]:
                continue
            layer = (name, list(members))
        else:
            joined = _layer_to_join(graph, node, open_layers, may_join)
            layer = ("", []) if joined is None else open_layers.pop(joined)
            layer[1].append(node)
        open_layers[node.output if len(node.outputs) == 1 else node] = layer
    return tuple(_layer(nodes, name) for name, nodes in open_layers.values())


def _layer_to_join(
    graph: Graph,
    node: Node,
    open_layers: dict[Tensor | Node, tuple[str, list[Node]]],
    may_join: FusionPolicy,
) -> Tensor | None:
    for tensor in node.inputs:
        layer = open_layers.get(tensor)
        if layer and graph.sole_consumer(tensor) is node and may_join(layer[1], node):
            return tensor
    return None


def _layer(nodes: list[Node], pattern: str) -> Layer:
    inside = {tensor for node in nodes[:-1] for tensor in node.outputs}
    outside = [tensor for node in nodes for tensor in node.inputs if tensor not in inside]
    return Layer(tuple(nodes), tuple(dict.fromkeys(outside)), pattern)
