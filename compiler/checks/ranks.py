"""Rules about tensors above rank 4, which the NPU compiler must fold into four dimensions."""

from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import Node, Shape

NPU_RANK = 4


def _tiling(node: Node) -> tuple[Shape, Shape] | None:
    """The input shape at the output's rank, and the repeats, of a Tile or Broadcast that works."""
    data, output = node.inputs[0], node.output
    if not (data.is_static and output.is_static and 0 < data.elements < output.elements):
        return None
    shape = (1,) * (output.rank - data.rank) + data.shape
    if node.attrs.get("mode") == "explicit":
        axes = node.inputs[2].integers() or []
        sizes = dict(zip(axes, data.shape, strict=False))
        shape = tuple(sizes.get(axis, 1) for axis in range(output.rank))
    return shape, tuple(size // dim for size, dim in zip(output.shape, shape, strict=True))


def _has_leading_size(shape: Shape) -> bool:
    return any(dim != 1 for dim in shape[:-NPU_RANK])


def _repeated(node: Node, shape: Shape, repeats: Shape) -> Finding:
    return Finding(node, f"it repeats {list(shape)} by {list(repeats)}")


def tile_leading_dims(subject: Subject) -> Findings:
    for node in subject.nodes(("Tile", "Broadcast")):
        if (tiling := _tiling(node)) and any(map(_has_leading_size, tiling)):
            yield _repeated(node, *tiling)


def tile_after_squeeze(subject: Subject) -> Findings:
    for node in subject.nodes(("Tile", "Broadcast")):
        if tiling := _tiling(node):
            shape, repeats = tiling
            squeezed = tuple(dim for dim, times in zip(*tiling, strict=True) if dim * times != 1)
            if _has_leading_size(squeezed) or _has_leading_size(repeats):
                yield _repeated(node, shape, repeats)
