"""Defects of single releases, each limited to the pattern in which it was seen."""

from xpusim.compiler.checks.subject import Finding, Findings, Subject
from xpusim.compiler.graph import Node

_IMAGE_RANK = 4
_CHANNEL_BLOCK = 16
_LARGEST_F16 = 65504


def tangent_of_one_image(subject: Subject) -> Findings:
    for node in subject.nodes("Tan"):
        if node.output.rank == _IMAGE_RANK and node.output.shape[0] == 1:
            yield Finding(node)


def batched_space_to_depth_alone(subject: Subject) -> Findings:
    """Straight from an input it becomes one DMA, which has too many dimensions with a batch."""
    for node in subject.nodes("SpaceToDepth"):
        data = node.inputs[0]
        is_batched = data.rank == _IMAGE_RANK and data.shape[0] > 1
        if is_batched and data.shape[2] > node.attrs["block_size"] and not subject.producer(data):
            yield Finding(node)


def gather_from_few_byte_rows(subject: Subject, tiles: int) -> Findings:
    for node in subject.nodes("Gather"):
        table = node.inputs[0]
        is_byte_table = table.is_constant and table.rank == 2 and table.dtype in ("i8", "u8")
        picks_rows = is_byte_table and node.inputs[2].integers() == [0]
        if picks_rows and table.shape[0] < tiles <= node.inputs[1].elements:
            rows = table.shape[0]
            yield Finding(node, f"its table is {table.shape_text}", rows=rows, tiles=tiles)


def product_of_two_inputs(subject: Subject) -> Findings:
    for node in subject.nodes("MatMul"):
        if not any(map(subject.producer, node.inputs)) and not node.inputs[1].is_constant:
            yield Finding(node)


def depth_to_space_uneven_rows(subject: Subject, tiles: int, least_channels: int) -> Findings:
    """Its rows are split over the tiles, and the last tile's share is left out of step."""
    for node in subject.nodes("DepthToSpace"):
        data = node.inputs[0]
        if data.rank != _IMAGE_RANK or node.attrs["mode"] != "blocks_first":
            continue
        _, channels, rows, _ = data.shape
        if channels >= least_channels and rows > tiles and rows % tiles:
            yield Finding(node, f"it has {channels} channels and {rows} rows")


def _is_narrow_quantised_convolution(subject: Subject, node: Node | None) -> bool:
    return (
        node is not None
        and node.op == "FakeQuantize"
        and node.output.shape[1] % _CHANNEL_BLOCK != 0
        and subject.producer_op(node.inputs[0]) == "Convolution"
    )


def concat_of_dequantised_convolutions(subject: Subject) -> Findings:
    """Only where floats leave the Concat: a quantised one takes another path in the compiler."""
    for node in subject.nodes("Concat"):
        joins_channels = node.output.rank == _IMAGE_RANK and node.attrs["axis"] % _IMAGE_RANK == 1
        if joins_channels and subject.is_output(node.output) and len(node.inputs) > 1:
            branches = map(subject.producer, node.inputs)
            if all(_is_narrow_quantised_convolution(subject, branch) for branch in branches):
                yield Finding(node)


def aligned_bilinear_shrink_of_one_channel(subject: Subject) -> Findings:
    for node in subject.nodes("Interpolate"):
        data, attrs = node.inputs[0], node.attrs
        if (
            data.rank == _IMAGE_RANK
            and data.shape[1] == 1
            and node.output.elements < data.elements
            and attrs.get("mode") in ("linear", "linear_onnx")
            and attrs.get("coordinate_transformation_mode") == "align_corners"
        ):
            yield Finding(node)


def integer_sum_beyond_f16(subject: Subject) -> Findings:
    """An integer convolution is computed in f16, so a long sum of 8-bit products saturates."""
    typical_product = 64 * 64
    for node in subject.nodes("Convolution"):
        weights = node.inputs[1]
        if node.output.dtype.is_integer and weights.rank and weights.is_static:
            terms = weights.elements // max(weights.shape[0], 1)
            if terms**0.5 * typical_product > _LARGEST_F16:
                yield Finding(node, f"it sums {terms} products")
