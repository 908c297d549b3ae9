"""Rules about dynamic shapes. Each takes `splits`: whether OpenVINO takes a dynamic batch away."""

from collections.abc import Collection, Iterable

from xpusim.compiler.checks.dynamism import Cause, Dynamism, dynamism
from xpusim.compiler.checks.interface import batch_mode
from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import DYNAMIC, Node, Tensor
from xpusim.compiler.operators import BINARY
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.targets import Target

_DYNAMIC_AS_PRINTED = -(2**63)


def splits_batch(target: Target, options: CompileOptions) -> bool:
    return "dynamic_batch_split" in target.behaviours and batch_mode(target, options) != "COMPILER"


def _varying(subject: Subject, splits: bool) -> Dynamism:
    return subject.analysis(dynamism, splits)


def _nodes(subject: Subject, splits: bool, ops: Collection[str]) -> list[Node]:
    return [node for node in _varying(subject, splits).nodes if node.op in ops]


def _origins(subject: Subject, tensors: Iterable[Tensor]) -> Findings:
    """The inputs and nodes at which a set of tensors begins."""
    chosen = set(tensors)
    for port in subject.graph.inputs:
        if port.tensor in chosen:
            shape = port.tensor.shape_text
            yield Finding(port.name, f"this input is {shape}", shape=shape, op="Parameter")
    has_dynamic_inputs = any(port.tensor in chosen for port in subject.graph.inputs)
    from_shapes = _varying(subject, False).from_shapes
    for node in subject.graph.nodes:
        if chosen.isdisjoint(node.inputs) and not chosen.isdisjoint(node.outputs):
            follows_inputs = has_dynamic_inputs and not from_shapes.isdisjoint(node.inputs)
            if not follows_inputs:
                shape = node.output.shape_text
                yield Finding(node, f"its result is {shape}", shape=shape)


def any_dynamic(subject: Subject, splits: bool) -> Findings:
    if causes := _varying(subject, splits).causes:
        yield from _origins(subject, causes)


def _unbounded(subject: Subject, splits: bool) -> list[Tensor]:
    causes = _varying(subject, splits).causes
    return [t for t, cause in causes.items() if not t.is_bounded and Cause.RANGE not in cause]


def unbounded(subject: Subject, splits: bool) -> Findings:
    if tensors := subject.analysis(_unbounded, splits):
        yield from _origins(subject, tensors)


def unbounded_result_of(subject: Subject, splits: bool, ops: Collection[str]) -> Findings:
    tensors = set(subject.analysis(_unbounded, splits))
    for node in _nodes(subject, splits, ops):
        if node.output in tensors:
            shape = node.output.shape_text
            yield Finding(node, f"its result is {shape}", shape=shape)


def dynamic_channels(subject: Subject, splits: bool) -> Findings:
    for node in _nodes(subject, splits, ("Convolution",)):
        data, weights = node.inputs
        if data.shape[1:2] == (DYNAMIC,) and weights.is_static:
            detail = f"the channels of {data.shape_text} vary"
            yield Finding(node, detail, channels=_DYNAMIC_AS_PRINTED, expected=weights.shape[1])


def dynamic_meets_static(subject: Subject, splits: bool, ops: Collection[str] = BINARY) -> Findings:
    causes = _varying(subject, splits).causes
    for node in _nodes(subject, splits, ops):
        shapes = [t.shape if t in causes else t.max_shape for t in node.inputs]
        for axis in range(-1, -node.output.rank - 1, -1):
            dims = [shape[axis] for shape in shapes if len(shape) >= -axis and shape[axis] != 1]
            if DYNAMIC in dims and max(dims) > 0:
                detail = f"it broadcasts {' with '.join(t.shape_text for t in node.inputs)}"
                first, *others = (_DYNAMIC_AS_PRINTED if dim < 0 else dim for dim in dims)
                yield Finding(node, detail, first=first, second=others[-1])
                break


def concat_along_dynamic_axis(subject: Subject, splits: bool) -> Findings:
    causes = _varying(subject, splits).causes
    for node in _nodes(subject, splits, ("Concat",)):
        axis = node.attrs["axis"]
        if any(t in causes and t.rank and t.shape[axis] == DYNAMIC for t in node.inputs):
            yield Finding(node, f"its inputs vary along axis {axis}")


def reshape_without_one_free_axis(subject: Subject, splits: bool) -> Findings:
    """The bound of a result is worked out from the input's, which settles exactly one axis."""
    for node in _nodes(subject, splits, ("Reshape",)):
        count = node.output.shape.count(DYNAMIC)
        if count != 1 and (not count or not node.inputs[1].is_constant):
            detail = f"it reshapes {node.inputs[0].shape_text} to {node.output.shape_text}"
            yield Finding(node, detail, wording=None if count else 0, count=count)


def _untolerated(nodes: Iterable[Node], found: Dynamism, ops: Collection[str]) -> Findings:
    for node in nodes:
        if node.op not in ops and found.cause(node):
            operand = next(tensor for tensor in node.inputs if tensor in found.causes)
            yield Finding(node, f"it reads {operand.shape_text}")


def operator_needs_static_shapes(subject: Subject, splits: bool, tolerant: str) -> Findings:
    found = _varying(subject, splits)
    return _untolerated(found.nodes, found, set(tolerant.split()))


def is_compiled_for_host(subject: Subject) -> bool:
    """Whether OpenVINO asks for a host program that loops over static pieces of the model."""
    graph = subject.graph
    varies_inside = any(DYNAMIC in port.tensor.shape[1:] for port in graph.inputs)
    return varies_inside and any(not port.tensor.is_static for port in graph.outputs)


def host_program_unavailable(subject: Subject) -> Findings:
    if is_compiled_for_host(subject):
        yield from any_dynamic(subject, False)


def host_program_fails(subject: Subject, tolerant: str) -> Findings:
    """The loop is built only over the rows of one image, and only around a few operators."""
    if not is_compiled_for_host(subject):
        return
    found, ops = _varying(subject, False), set(tolerant.split())
    for node in found.nodes:
        tensors = [tensor for tensor in node.inputs if tensor in found.causes]
        is_rows = all(_varies_in_rows_only(tensor) for tensor in tensors) or node.op == "Convert"
        yield from _untolerated([node], found, ops if is_rows else ())


def _varies_in_rows_only(tensor: Tensor) -> bool:
    return [dim == DYNAMIC for dim in tensor.shape] == [False, False, True, False]
