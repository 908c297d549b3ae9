"""Rules about convolutions and pools whose windows the compiler fails to rewrite."""

from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import Node
from xpusim.compiler.operators import POOLS

_LARGEST_DPU_STRIDE = 8
_SEQUENCE_RANK, _IMAGE_RANK, _VOLUME_RANK = 3, 4, 5


def _runs_on_shave(subject: Subject, node: Node) -> bool:
    """The DPU neither dilates a pool nor gives its indices."""
    is_dilated = any(step != 1 for step in node.attrs.get("dilations") or ())
    return is_dilated or any(map(subject.is_used, node.outputs[1:]))


def _centre_is_too_small(size: int, kernel: int, stride: int, before: int, after: int) -> bool:
    if kernel > size:
        # The kernel is cut down by the pads, and the corner pieces by the first pad again.
        return kernel - before - after - max(before, after) < 1 or kernel - before - after > size
    return size - (max(stride - before, 0) if before else 0) < kernel


def excluded_pads_without_centre(subject: Subject) -> Findings:
    """Such a pool is cut into a centre, edges and corners, and each piece must hold its window."""
    for node in subject.nodes("AvgPool"):
        attrs, data = node.attrs, node.inputs[0]
        is_padded = any(attrs["pads_begin"]) or any(attrs["pads_end"])
        is_cut = attrs["exclude-pad"] and attrs["rounding_type"] == "floor" and is_padded
        if not is_cut or data.rank > _IMAGE_RANK or _runs_on_shave(subject, node):
            continue
        window = (attrs[key] for key in ("kernel", "strides", "pads_begin", "pads_end"))
        axes = zip(data.max_shape[2:], *window, strict=True)
        if any(axis[0] > 0 and _centre_is_too_small(*axis) for axis in axes):
            yield Finding(node, f"no window lies wholly inside {data.shape_text}")


def sequence_pool_on_shave(subject: Subject) -> Findings:
    for node in subject.nodes(POOLS):
        if node.output.rank == _SEQUENCE_RANK and _runs_on_shave(subject, node):
            yield Finding(node)


def single_plane_pool_on_shave(subject: Subject) -> Findings:
    for node in subject.nodes("MaxPool"):
        shape = node.output.shape
        if len(shape) == _IMAGE_RANK and shape[:2] == (1, 1) and _runs_on_shave(subject, node):
            yield Finding(node)


def volume_pool_with_large_stride(subject: Subject) -> Findings:
    for node in subject.nodes(POOLS):
        stride = max(node.attrs["strides"], default=1)
        is_volume = node.output.rank == _VOLUME_RANK and not _runs_on_shave(subject, node)
        if is_volume and stride > _LARGEST_DPU_STRIDE:
            yield Finding(node, f"its stride is {stride}")


def volume_average_then_scale(subject: Subject) -> Findings:
    """The scale is fused into the pool, which then can no longer be unrolled into planes."""
    for node in subject.nodes("AvgPool"):
        reader = subject.graph.sole_consumer(node.output)
        factors = reader.inputs if reader and reader.op == "Multiply" else ()
        is_scaled = any(tensor.is_constant and tensor.elements == 1 for tensor in factors)
        if is_scaled and node.output.rank == _VOLUME_RANK:
            yield Finding(node)
