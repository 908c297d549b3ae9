"""Rules about convolutions and pools whose windows the compiler fails to rewrite."""

from collections.abc import Collection

from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import Node
from xpusim.compiler.operators import CONVOLUTIONS, POOLS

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


def _is_batch_split(subject: Subject) -> bool:
    """Whether the model is compiled for one sample: all ports share a batch that nothing fixes."""
    graph = subject.graph
    if len({port.tensor.shape[:1] for port in (*graph.inputs, *graph.outputs)}) != 1:
        return False
    batch = graph.outputs[0].tensor.shape[:1]
    if any((node.inputs[1].integers() or [0])[0] > 0 for node in subject.nodes("Reshape")):
        return False
    return all(
        node.output.shape[:1] == batch
        and not any(t.is_constant and t.rank == node.output.rank and t.shape[:1] == batch
                    for t in node.inputs if node.op not in CONVOLUTIONS)
        for node in subject.all
    )  # fmt: skip


def batched_stride_overshoots(subject: Subject) -> Findings:
    """Such a stride is turned into a Slice, which is built for one sample."""
    for node in subject.nodes(POOLS | {"Convolution"}):
        data = node.inputs[0]
        if not data.is_static or data.shape[0] == 1:
            continue
        if node.op in POOLS and _runs_on_shave(subject, node):
            continue
        kernel = node.attrs.get("kernel") or node.inputs[1].shape[2:]
        axes = zip(
            data.shape[2:], kernel, node.attrs["strides"], node.attrs["pads_begin"], strict=False
        )
        # A volume is unrolled along its depth, and a sequence keeps a short stride.
        overshoots = any(
            stride > size + pad
            and (stride > _LARGEST_DPU_STRIDE or (width == 1 and data.rank != _SEQUENCE_RANK))
            for size, width, stride, pad in list(axes)[-2:]
        )
        if overshoots and not subject.analysis(_is_batch_split):
            yield Finding(
                node, f"it strides by {list(node.attrs['strides'])} over {data.shape_text}"
            )


def convolution_gains_rows(subject: Subject, tiles: int) -> Findings:
    """The output's rows are split over the tiles, and the input has too few to follow."""
    for node in subject.nodes("Convolution"):
        if node.output.rank == _IMAGE_RANK and node.output.is_static:
            rows = node.inputs[0].shape[2]
            if rows == tiles - 1 and node.output.shape[2] == tiles:
                yield Finding(node, f"it makes {tiles} rows of {rows}", rows=rows, tiles=tiles)


def dilated_deconvolution(subject: Subject) -> Findings:
    for node in subject.nodes("ConvolutionBackpropData"):
        if any(step != 1 for step in node.attrs["dilations"]):
            yield Finding(node)


def padded_patch_convolution(subject: Subject, least_stride: int) -> Findings:
    """The stride is folded into the channels, which leaves the pads unaccounted for."""
    for node in subject.nodes("Convolution"):
        data, weights = node.inputs
        if data.rank == _IMAGE_RANK and node.attrs["pads_begin"][1]:
            stride = node.attrs["strides"][1]
            if stride >= max(least_stride, weights.shape[3]) and data.shape[3] % stride == 0:
                yield Finding(node, f"it is padded, with a stride of {stride}")


def batched_volume_deconvolution(subject: Subject) -> Findings:
    for node in subject.nodes("ConvolutionBackpropData"):
        if node.output.rank == _VOLUME_RANK and node.output.shape[0] > 1:
            yield Finding(node, f"it works on {node.inputs[0].shape_text}")


def _has_room_for(window: Node, pad: Node) -> bool:
    """Whether the window's pads stay within half its kernel once this Pad is added to them."""
    kernel = window.attrs.get("kernel") or window.inputs[1].shape[-2:]
    dilations = window.attrs.get("dilations") or (1, 1)
    halves = [((size - 1) * step + 1) // 2 for size, step in zip(kernel, dilations, strict=True)]
    return all(
        own + added <= half
        for side, amounts in zip(("pads_begin", "pads_end"), pad.inputs[1:3], strict=True)
        for own, added, half in zip(
            window.attrs[side], (amounts.integers() or [])[2:], halves, strict=False
        )
    )


def padded_off_plane(subject: Subject, ops: Collection[str], axis: int) -> Findings:
    """A Pad with zeros is fused into the window's own pads, which have no batch or channels."""
    for node in subject.nodes(ops):
        pad = subject.producer(node.inputs[0])
        if pad is None or pad.op != "Pad" or pad.attrs["pad_mode"] != "constant":
            continue
        is_zero = all(fill.value is not None and not fill.value.any() for fill in pad.inputs[3:])
        is_image = pad.output.rank == _IMAGE_RANK and pad.output.is_static
        if is_zero and is_image and not pad.is_constant:
            before, after = pad.inputs[0].shape[axis], pad.output.shape[axis]
            if before < after and _has_room_for(node, pad):
                detail = f"a Pad before it grows axis {axis} from {before} to {after}"
                yield Finding(node, detail, before=before, after=after)


def window_padded_off_plane(
    subject: Subject, channel_ops: Collection[str], batch_ops: Collection[str]
) -> Findings:
    yield from padded_off_plane(subject, channel_ops, 1)
    yield from padded_off_plane(subject, batch_ops, 0)
