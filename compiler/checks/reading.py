"""Rules about what a release of OpenVINO can read, convert and run on the CPU."""

from collections.abc import Collection, Mapping

from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import Node, Tensor
from xpusim.compiler.operators import is_even_local_norm
from xpusim.driver_versions.numbering import dotted_numbers


def versioned(node: Node) -> str:
    return f"{node.op}-{node.opset}"


def not_yet_known(since: Mapping[str, str], openvino: str) -> set[str]:
    """The keys of `since` that arrive after this OpenVINO release."""
    release = dotted_numbers(openvino)
    return {name for name, first in since.items() if dotted_numbers(first) > release}


def _nodes_by_version(subject: Subject) -> dict[str, list[Node]]:
    groups: dict[str, list[Node]] = {}
    for node in subject.model.source.nodes:
        groups.setdefault(versioned(node), []).append(node)
    return groups


def unknown_layer(node: Node) -> Finding:
    return Finding(node, f"it is a {versioned(node)}", opset=f"opset{node.opset}")


def ir_operator_too_new(subject: Subject, openvino: str, since: Mapping[str, str]) -> Findings:
    if subject.model.format == "ir":
        present = subject.analysis(_nodes_by_version)
        for name in sorted(not_yet_known(since, openvino) & present.keys()):
            yield from map(unknown_layer, present[name])


def _names_by_onnx_type(subject: Subject) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, op in subject.model.user_ops.items():
        domain = subject.model.user_domains.get(name)
        groups.setdefault(f"{domain}.{op}" if domain else op, []).append(name)
    return groups


def onnx_operator_too_new(subject: Subject, openvino: str, since: Mapping[str, str]) -> Findings:
    if subject.model.format == "onnx":
        present = subject.analysis(_names_by_onnx_type)
        for op in sorted(not_yet_known(since, openvino) & present.keys()):
            detail = f"OpenVINO reads ONNX {op} from {since[op]}"
            yield from (Finding(name, detail, op=op) for name in present[op])


def typed_places(subject: Subject) -> dict[str, list[Node | str]]:
    """For each element type in the graph as it is sent, the inputs and nodes that bring it in."""
    source = subject.model.source
    places: dict[str, list[Node | str]] = {}
    for port in source.inputs:
        places.setdefault(port.tensor.dtype, []).append(port.name)
    for node in source.nodes:
        stored = {t.dtype for t in node.inputs if t.is_constant and t not in source.producers}
        made = {t.dtype for t in node.outputs}.difference(t.dtype for t in node.inputs)
        for dtype in stored | made:
            places.setdefault(dtype, []).append(node)
    return places


def onnx_type_too_new(subject: Subject, openvino: str, since: Mapping[str, str]) -> Findings:
    if subject.model.format == "onnx":
        places = subject.analysis(typed_places)
        for dtype in sorted(not_yet_known(since, openvino) & places.keys()):
            detail = f"OpenVINO reads {dtype} from ONNX from {since[dtype]}"
            yield from (Finding(place, detail, type=dtype) for place in places[dtype])


def onnx_scatter_reduction(subject: Subject) -> Findings:
    if subject.model.format == "onnx":
        for node in subject.sent.nodes("ScatterNDUpdate"):
            if (reduction := node.attrs.get("reduction", "none")) != "none":
                yield Finding(node, f"its reduction is {reduction}", reduction=reduction)


def _sizes_unknown(tensor: Tensor) -> bool:
    return tensor.has_rank and not tensor.is_static


def pad_of_unknown_size(subject: Subject) -> Findings:
    """The pass that drops a Pad of nothing asks for the length of each pad, bounded or not."""
    for node in subject.nodes("Pad"):
        if node.inputs[0].is_static and _sizes_unknown(node.output):
            yield Finding(node, "its pads are known only at run time")


def any_of(subject: Subject, ops: Collection[str]) -> Findings:
    return (Finding(node) for node in subject.sent.nodes(ops))


def unique_without_indices(subject: Subject) -> Findings:
    for node in subject.nodes("Unique"):
        if not node.attrs["sorted"] and not subject.is_used(node.outputs[2]):
            yield Finding(node)


def even_local_norm(subject: Subject) -> Findings:
    for node in subject.nodes("LRN"):
        if is_even_local_norm(node):
            yield Finding(node, f"its size is {node.attrs['size']}")


def unknown_rank(subject: Subject) -> Findings:
    for port in subject.graph.inputs:
        if not port.tensor.has_rank:
            yield Finding(port.name, "this input has no rank", op="Parameter")
    for node in subject.all:
        if not all(t.has_rank for t in node.outputs) and all(t.has_rank for t in node.inputs):
            yield Finding(node, "the rank of its result is known only at run time")
