"""Groups of nodes for which the GPU plugin has one kernel."""

from collections.abc import Iterator

from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.operators import VIEWS
from xpusim.compiler.passes.fusion import Pattern

SLICES = frozenset({"Slice", "Split", "StridedSlice", "VariadicSplit"})


def rotary_embeddings(graph: Graph) -> Iterator[Pattern]:
    """x * cos + concat(-second half, first half) * sin."""
    place = {node: index for index, node in enumerate(graph.nodes)}
    for concat in graph.nodes:
        if concat.op != "Concat" or len(concat.inputs) != 2 or concat.is_constant:
            continue
        members = _rotation(graph, concat)
        if members and _is_closed(graph, members):
            yield "RoPE", sorted(members, key=place.__getitem__)


def _rotation(graph: Graph, concat: Node) -> list[Node]:
    """The pattern's nodes around its Concat, the last one last; none if it is something else."""
    negation, first_half = (graph.producers.get(tensor) for tensor in concat.inputs)
    if negation is None or first_half is None or not _negates(negation):
        return []
    second_half = graph.producers.get(negation.inputs[0])
    if second_half is None or not SLICES.issuperset((first_half.op, second_half.op)):
        return []
    data = first_half.inputs[0]
    sine = graph.sole_consumer(concat.output)
    if second_half.inputs[0] is not data or sine is None or sine.op != "Multiply":
        return []
    total = graph.sole_consumer(sine.output)
    if total is None or total.op != "Add":
        return []
    for tensor in total.inputs:
        cosine = graph.producers.get(tensor)
        if cosine and cosine is not sine and cosine.op == "Multiply" and data in cosine.inputs:
            return list(
                dict.fromkeys((first_half, second_half, negation, concat, sine, cosine, total))
            )
    return []


def _negates(node: Node) -> bool:
    if node.op != "Multiply":
        return node.op == "Negative"
    factor = node.inputs[1].value
    return factor is not None and bool((factor == -1).all())


def _is_closed(graph: Graph, members: list[Node]) -> bool:
    """Whether only the last node's results are used elsewhere."""
    return all(
        tensor not in graph.output_tensors
        and all(reader in members for reader in graph.consumers.get(tensor, ()))
        for node in members[:-1]
        for tensor in node.outputs
    )


def group_normalised(graph: Graph, mvn: Node) -> Tensor | None:
    """The image that an MVN normalises by groups of channels, between two reshapes."""
    before, after = graph.producers.get(mvn.inputs[0]), graph.sole_consumer(mvn.output)
    if mvn.op != "MVN" or before is None or after is None or not {before.op, after.op} <= VIEWS:
        return None
    image = before.inputs[0]
    is_restored = image.rank == 4 and after.output.shape == image.shape
    return image if is_restored and mvn.output.rank == 3 else None
