"""Splitting a batch: the model is compiled for one sample, and run once for each."""

from collections import Counter

from xpusim.compiler.frontend.model import Model
from xpusim.compiler.frontend.reading import reshaped
from xpusim.compiler.graph import DYNAMIC, Graph, Node, Tensor
from xpusim.driver_versions.behaviours import Behaviours
from xpusim.driver_versions.errors import InputError
from xpusim.runtime.driver.arguments import variables_of

# Operators that combine or reorder the entries along an axis yet keep its size, and where the
# axis is given: by attribute name, or by input number.
_ALONG_AXES: dict[str, str | int] = {
    "Softmax": "axis",
    "LogSoftmax": "axis",
    "TopK": "axis",
    "GatherElements": "axis",
    "CumSum": 1,
    "MVN": 1,
    "NormalizeL2": 1,
    "LRN": 1,
    "Reverse": 1,
    "DFT": 1,
    "IDFT": 1,
    "Roll": 2,
    "Gather": 2,
}
_TRIAL_BATCH = 2  # Stands for a dynamic batch while the model is examined.


def model_to_split(model: Model, mode: str, behaviours: Behaviours) -> Model | None:
    """The model for one sample under NPU_BATCH_MODE, or None if the compiler gets the batch."""
    if mode == "COMPILER":
        return None
    try:
        if variables_of(model.source):
            raise InputError(
                "This model contains states, thus it is not supported when handling batching "
                "on the plugin"
            )
        batch = _shared_batch(model.source, "npu_plugin_batching_dynamic_batch" in behaviours)
        if batch is None and "npu_plugin_batching_refuses_other_shapes" in behaviours:
            raise InputError(
                "This model is not supported when handling batching on the plugin: its ports "
                "must be static, and equal on axis 0"
            )
        if batch in (None, 0, 1):
            return None
        whole = _with_batch(model, _TRIAL_BATCH) if batch == DYNAMIC else model
        return _for_one_sample(whole)
    except InputError as error:
        if mode == "PLUGIN":
            raise InputError(f"{error}; use NPU_BATCH_MODE=AUTO or COMPILER") from None
        return None


def _shared_batch(graph: Graph, may_be_dynamic: bool) -> int | None:
    """The size of axis 0, if all ports agree on it and have no other dynamic dimension."""
    shapes = [port.tensor.shape for port in (*graph.inputs, *graph.outputs)]
    sizes = {shape[0] if shape and DYNAMIC not in shape[1:] else None for shape in shapes}
    if not graph.inputs or len(sizes) != 1 or (DYNAMIC in sizes and not may_be_dynamic):
        return None
    return sizes.pop()


def _with_batch(model: Model, batch: int) -> Model:
    inputs = model.source.inputs
    return reshaped(model, {port.name: (batch, *port.tensor.shape[1:]) for port in inputs})


def _for_one_sample(model: Model) -> Model:
    whole, single = model.source, _with_batch(model, 1)
    for port, one in zip(whole.outputs, single.source.outputs, strict=True):
        if one.tensor.shape != (1, *port.tensor.shape[1:]):
            raise InputError(f"for one sample, the output {port.name} is {one.tensor.shape_text}")
    if (node := _mixer_of_samples(whole, single.source)) is not None:
        raise InputError(f"the batch cannot be split: {node.op} {node.origin} combines its samples")
    return single


def _mixer_of_samples(whole: Graph, single: Graph) -> Node | None:
    """A node across the batch. An axis carries the batch if its size differs in the two graphs."""
    batch = whole.inputs[0].tensor.shape[0]
    shape_arithmetic: set[Tensor] = set()
    twins = _by_identity(single)
    for identity, node in _by_identity(whole).items():
        if node.op == "ShapeOf" or all(t.is_constant or t in shape_arithmetic for t in node.inputs):
            shape_arithmetic.update(node.outputs)
            continue
        if (twin := twins.get(identity)) is None:
            continue
        pairs = list(zip(node.inputs, twin.inputs, strict=False))
        if all(a.shape == b.shape for a, b in pairs) or not node.outputs:
            continue
        if node.output.elements != twin.output.elements * batch:
            return node
        data, one = pairs[0]
        if data.rank == one.rank and data.rank:
            axes = [axis % data.rank for axis in _axes(node)]
            if any(data.shape[axis] != one.shape[axis] for axis in axes):
                return node
    return None


def _by_identity(graph: Graph) -> dict[tuple[str, str, int], Node]:
    """Keys that survive reading a model again, which the names of added nodes do not."""
    seen: Counter[tuple[str, str]] = Counter()
    nodes = {}
    for node in graph.nodes:
        seen[node.origin, node.op] += 1
        nodes[node.origin, node.op, seen[node.origin, node.op]] = node
    return nodes


def _axes(node: Node) -> list[int]:
    place = _ALONG_AXES.get(node.op)
    if isinstance(place, str):
        return [int(node.attrs[place])]
    if place is not None:
        given = node.inputs[place].integers() if place < len(node.inputs) else [0]
        return given or []
    if node.op in ("Slice", "StridedSlice"):  # Keeping a whole axis, backwards.
        steps = node.inputs[3].integers() if len(node.inputs) > 3 else None
        named = node.inputs[4].integers() if len(node.inputs) > 4 else None
        axes = named or range(node.inputs[0].rank)
        return [axis for axis, step in zip(axes, steps or (), strict=False) if step < 0]
    return []
