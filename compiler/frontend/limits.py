"""What the front end refuses: sizes far above real use, and attributes that make no sense.

OpenVINO's readers accept these, and its passes then crash or exhaust memory.
"""

from xpusim.compiler.graph import Graph

MOST_NODES = 200_000
MOST_DIMENSIONS = 32
MOST_ELEMENTS = 2**40
MOST_NESTED_BODIES = 16

_POSITIVE_ATTRIBUTES = ("strides", "dilations", "kernel", "group", "block_size", "num_splits")


class MalformedModelError(Exception):
    """Raised without the file's name, which the reader adds."""


def check_node_count(count: int) -> None:
    if count > MOST_NODES:
        raise MalformedModelError(f"it has {count} nodes, and the limit is {MOST_NODES}")


def check_sizes(node: str, attribute: str, sizes: list[int]) -> None:
    if not all(0 < size < 2**31 for size in sizes):
        raise MalformedModelError(f"node {node} has impossible {attribute}: {sizes}")


def check_graph(graph: Graph, depth: int = 0) -> None:
    if depth > MOST_NESTED_BODIES:
        raise MalformedModelError(f"control flow is nested deeper than {MOST_NESTED_BODIES}")
    for tensor in graph.tensors():
        if tensor.rank > MOST_DIMENSIONS:
            raise MalformedModelError(
                f"{tensor.name} has {tensor.rank} dimensions, and the limit is {MOST_DIMENSIONS}"
            )
        if tensor.is_static and tensor.elements > MOST_ELEMENTS:
            raise MalformedModelError(f"{tensor!r} has more than the limit of 2^40 elements")
    for node in graph.nodes:
        for key in _POSITIVE_ATTRIBUTES if node.attrs else ():
            if key in node.attrs:
                value = node.attrs[key]
                check_sizes(node.origin, key, value if isinstance(value, list) else [value])
        for body in node.bodies:
            check_graph(body, depth + 1)
