"""Rules about forms of known ONNX operators that a release of OpenVINO refuses to read."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from xpusim.compiler.checks.subject import Finding, Findings, Subject

if TYPE_CHECKING:
    from xpusim.compiler.frontend.onnx_nodes import OnnxNode

_SCALE_FOR_EACH_CHANNEL_FROM_OPSET = 21


def _written(subject: Subject, op: str) -> list["OnnxNode"]:
    model = subject.model
    if model.onnx_file is None or op not in model.user_ops.values():
        return []
    from xpusim.compiler.frontend.onnx_nodes import OnnxNodes

    return OnnxNodes(model.onnx_file.proto, [model.source]).of([op])


def attribute_given(
    subject: Subject, op: str, attribute: str, values: Collection[int | str] = ()
) -> Findings:
    """The file sets the attribute: to one of `values`, if any are listed."""
    for node in _written(subject, op):
        value = node.attrs.get(attribute)
        if value is not None and (not values or value in values):
            yield Finding(node.name, f"its {attribute} is {value}", value=value)


def several_outputs(subject: Subject, op: str) -> Findings:
    for node in _written(subject, op):
        if (count := len(node.proto.output)) > 1:
            yield Finding(node.name, f"it has {count} outputs", count=count)


def group_norm_scaled_by_channel(subject: Subject) -> Findings:
    """The reader expects a scale for each group, as in the operator's first version."""
    for node in _written(subject, "GroupNormalization"):
        scales, groups = node.size(1, 0), node.attrs.get("num_groups")
        if node.opset >= _SCALE_FOR_EACH_CHANNEL_FROM_OPSET and scales not in (None, groups):
            yield Finding(node.name, f"it has {scales} scales for {groups} groups", size=scales)
