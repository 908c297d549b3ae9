"""Seeded graphs of one ONNX operator, with its attributes and its operator set drawn at random.

A graph is named OPERATOR_SEED, and the name alone rebuilds it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.reading.sketch import Case, Sketch

DRAWS: dict[str, Callable[[Sketch], Case]] = {}


def generate(name: str) -> Case:
    op = name.partition("_")[0]
    return DRAWS[op](Sketch(op, name))


def _draws(ops: str) -> Callable[[Callable[[Sketch], Case]], None]:
    return lambda draw: DRAWS.update(dict.fromkeys(ops.split(), draw))


def _window(s: Sketch, rank: int) -> dict[str, Any]:
    kernel, auto_pad = (
        s.sizes(rank, 1, 3),
        s.pick(None, s.maybe("SAME_UPPER", "SAME_LOWER", "VALID")),
    )
    pads = [s.sizes(1, 0, size - 1)[0] for size in kernel * 2]
    return {
        "kernel_shape": kernel,
        "strides": s.pick(None, s.sizes(rank, 1, 3), [2] * rank),
        "dilations": s.pick(None, s.maybe(s.sizes(rank, 1, 2))),
        "auto_pad": auto_pad,
        "pads": None if auto_pad else s.maybe(pads),
    }


@_draws("AveragePool MaxPool LpPool")
def _pool(s: Sketch) -> Case:
    rank, has_indices = s.pick(1, 2, 2, 3), s.op == "MaxPool" and s.pick(False, False, True)
    return s.case(
        s.floats(s.pick(1, 2), 2, *s.sizes(rank, 5, 9)),
        outputs=1 + has_indices,
        ceil_mode=s.maybe(1),
        count_include_pad=s.maybe(1),
        storage_order=s.maybe(1) if has_indices else None,
        p=s.maybe(1, 3),
        **_window(s, rank),
    )


@_draws("Conv ConvTranspose")
def _convolution(s: Sketch) -> Case:
    rank, group = s.pick(1, 2, 2), s.pick(1, 1, 2)
    window, sizes = _window(s, rank), s.sizes(rank, 5, 8)
    strides = window["strides"] or [1] * rank
    wanted = [size * stride for size, stride in zip(sizes, strides, strict=True)]
    return s.case(
        s.floats(1, 4, *sizes),
        W=s.floats(4, 4 // group, *window["kernel_shape"]),
        B=s.maybe(s.floats(4)),
        group=group,
        output_padding=s.maybe([stride - 1 for stride in strides]),
        output_shape=s.pick(None, s.maybe(wanted)),
        **window,
    )


@_draws("Resize")
def _resize(s: Sketch) -> Case:
    shape, mode = [1, 2, *s.sizes(2, 4, 9)], s.pick("nearest", "linear", "linear", "cubic")
    axes = s.maybe([2, 3], [3, 2], [-2, -1]) if s.has("axes") else None
    by_size = s.has("sizes") and s.pick(False, True)
    factors = [s.pick(0.5, 0.6, 0.75, 1.0, 1.5, 2.0, 2.0) for _ in range(2)]
    nothing = np.zeros(0, np.float32) if s.opset < 13 else None
    modes = ["asymmetric", "align_corners", "pytorch_half_pixel"]
    modes += ["half_pixel_symmetric"] * (s.opset >= 19)
    policy = s.maybe("not_larger", "not_smaller") if axes and by_size else None
    return s.case(
        s.floats(*shape),
        roi=nothing,
        scales=nothing if by_size else [1.0, 1.0][: 0 if axes else 2] + factors,
        sizes=shape[: 0 if axes else 2] + s.sizes(2, 2, 12) if by_size else None,
        axes=axes,
        mode="linear" if mode == "cubic" and s.opset < 11 else mode,
        coordinate_transformation_mode=s.maybe(*modes),
        nearest_mode=s.maybe("floor", "ceil", "round_prefer_ceil"),
        cubic_coeff_a=s.maybe(-0.5),
        exclude_outside=s.maybe(1) if mode == "cubic" else None,
        antialias=s.maybe(1) if mode != "nearest" else None,
        keep_aspect_ratio_policy=policy,
    )


@_draws("Pad")
def _pad(s: Sketch) -> Case:
    shape = [size + 2 for size in s.shape()]
    axes = s.maybe(s.axes(len(shape))) if s.has("axes") else None
    mode = s.maybe("reflect", "edge", *["wrap"] * (s.opset >= 19))
    pads = s.sizes(2 * len(axes or shape), 0 if mode else s.pick(0, -1), 2)
    value = s.maybe(1.5)
    return s.case(
        s.floats(*shape), pads=pads, axes=axes, mode=mode, constant_value=value, value=value
    )


@_draws("LSTM GRU RNN")
def _recurrence(s: Sketch) -> Case:
    gates, direction = {"LSTM": 4, "GRU": 3, "RNN": 1}[s.op], s.maybe("reverse", "bidirectional")
    steps, batch, width, hidden = s.sizes(4, 2, 4)
    ways, layout = 1 + (direction == "bidirectional"), s.has("layout") and s.pick(0, 0, 0, 1)
    state = (batch, ways, hidden) if layout else (ways, batch, hidden)
    usual = ["Sigmoid", "Tanh", "Tanh"][: gates - 1] or ["Tanh"]

    def rarely(*options: Any) -> Any:
        # Only ONNX's reference runs the batch first, and it lacks these.
        return None if layout else s.pick(None, None, s.maybe(*options))

    return s.case(
        s.floats(*((batch, steps) if layout else (steps, batch)), width),
        outputs=2 + (s.op == "LSTM"),
        W=s.floats(ways, gates * hidden, width),
        R=s.floats(ways, gates * hidden, hidden),
        B=s.maybe(s.floats(ways, 2 * gates * hidden)),
        sequence_lens=rarely(s.integers(1, steps, [batch], np.int32)),
        initial_h=s.maybe(s.floats(*state)),
        initial_c=s.maybe(s.floats(*state)),
        P=rarely(s.floats(ways, 3 * hidden)),
        hidden_size=hidden,
        direction=direction,
        layout=layout or None,
        clip=rarely(0.5),
        input_forget=rarely(1),
        linear_before_reset=s.maybe(1),
        activations=rarely([*usual[:-1], "Relu"] * ways),
    )


@_draws(
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum ReduceSumSquare"
)
def _reduction(s: Sketch) -> Case:
    shape = s.shape()
    return s.case(
        s.positive(*shape) if s.op == "ReduceLogSum" else s.floats(*shape),
        axes=s.pick(None, s.axes(len(shape)), s.axes(len(shape))),
        keepdims=s.maybe(0),
        noop_with_empty_axes=s.pick(None, s.maybe(1)),
    )


@_draws("ArgMax ArgMin TopK Hardmax")
def _extremes(s: Sketch) -> Case:
    shape = s.shape(2)
    return s.case(
        s.integers(-2, 2, shape).astype(np.float32),
        outputs=1 + (s.op == "TopK"),
        axis=s.maybe(s.axis(len(shape))),
        keepdims=s.maybe(0),
        select_last_index=s.maybe(1),
        K=[2],
        largest=s.maybe(0),
    )


@_draws("Softmax LogSoftmax Flatten LpNormalization Shape")
def _along_axis(s: Sketch) -> Case:
    shape = s.shape(2)
    axis = s.maybe(s.axis(len(shape)))
    return s.case(s.floats(*shape), axis=axis, p=s.maybe(1), start=axis, end=s.maybe(-1))


@_draws("CumSum")
def _cumulative(s: Sketch) -> Case:
    shape = s.shape()
    return s.case(
        s.floats(*shape), axis=s.axis(len(shape)), exclusive=s.maybe(1), reverse=s.maybe(1)
    )


@_draws("LayerNormalization RMSNormalization")
def _layer_norm(s: Sketch) -> Case:
    shape = s.shape(2)
    axis = s.maybe(s.axis(len(shape)))
    scale = s.floats(*shape[-1 if axis is None else axis :])
    bias = s.maybe(s.floats(*scale.shape))
    return s.case(
        s.floats(*shape), Scale=scale, scale=scale, B=bias, axis=axis, epsilon=s.maybe(0.1)
    )


@_draws("GroupNormalization InstanceNormalization MeanVarianceNormalization")
def _channel_norm(s: Sketch) -> Case:
    count = 2 if s.op == "GroupNormalization" and s.opset < 21 else 4
    return s.case(
        s.floats(2, 4, *s.sizes(2, 2, 4)),
        **{name: s.floats(count) for name in ("scale", "bias", "B")},
        num_groups=2,
        epsilon=s.maybe(0.1),
        axes=s.maybe([2, 3], [1]),
    )


@_draws("LRN")
def _local_norm(s: Sketch) -> Case:
    return s.case(
        s.floats(2, 6, 3, 3), size=s.pick(2, 3, 5), alpha=0.5, beta=s.maybe(0.5), bias=s.maybe(2.0)
    )


@_draws("DepthToSpace SpaceToDepth")
def _blocks(s: Sketch) -> Case:
    return s.case(s.floats(1, s.pick(4, 8), 4, 6), blocksize=2, mode=s.maybe("CRD"))


@_draws("GridSample")
def _grid_sample(s: Sketch) -> Case:
    modes = ("linear", "cubic") if s.opset >= 20 else ("bilinear", "bicubic")
    return s.case(
        s.floats(1, 2, 4, 5),
        s.floats(1, 3, 3, 2),
        mode=s.maybe("nearest", *modes),
        padding_mode=s.maybe("border", "reflection"),
        align_corners=s.maybe(1),
    )


@_draws("RoiAlign")
def _roi_align(s: Sketch) -> Case:
    corners = s.positive(3, 2)
    return s.case(
        s.floats(1, 2, 9, 9),
        np.concatenate([corners, corners + 3 * s.positive(3, 2)], 1),
        batch_indices=[0, 0, 0],
        mode=s.pick(None, s.maybe("max")),
        output_height=2,
        output_width=3,
        sampling_ratio=s.maybe(2),
        spatial_scale=s.maybe(0.5),
        coordinate_transformation_mode=s.maybe("output_half_pixel"),
    )


@_draws("NonMaxSuppression")
def _suppression(s: Sketch) -> Case:
    corners = 2 * s.positive(1, 8, 2)
    return s.case(
        np.concatenate([corners, corners + s.positive(1, 8, 2)], 2),
        s.positive(1, 2, 8),
        max_output_boxes_per_class=[s.pick(3, 8)],
        iou_threshold=s.pick(None, [0.0], [0.2], [0.5]),
        score_threshold=s.maybe([0.5]),
        center_point_box=s.maybe(1),
    )


@_draws("Split")
def _split(s: Sketch) -> Case:
    size = s.pick(6, 7, 8) if s.has("num_outputs") else 6
    split = s.maybe([1, 2, size - 3])
    count = None if split else 3
    return s.case(s.floats(2, size), outputs=3, axis=s.pick(1, -1), split=split, num_outputs=count)


@_draws("Mod Div Pow")
def _division(s: Sketch) -> Case:
    dtype = s.pick(np.float32, np.int32, np.int64)
    divisors = s.integers(1, 4, [12]) * (1 if s.op == "Pow" else s.integers(0, 1, [12]) * 2 - 1)
    fmod = 1 if dtype is np.float32 else s.maybe(1)
    return s.case(s.integers(-9, 9, [12]).astype(dtype), divisors.astype(dtype), fmod=fmod)


@_draws("BitShift")
def _shift(s: Sketch) -> Case:
    dtype = s.pick(np.uint8, np.uint32, np.uint64, *[np.int8, np.int32] * (s.opset >= 28))
    values, steps = s.integers(0, 7, [8], dtype), s.integers(0, 4, [8], dtype)
    return s.case(values, steps, direction=s.pick("LEFT", "RIGHT"))


@_draws("Gelu Celu Elu Selu HardSigmoid LeakyRelu ThresholdedRelu Shrink Clip Round")
def _activation(s: Sketch) -> Case:
    return s.case(
        s.integers(-12, 12, [2, 16]).astype(np.float32) / 4,
        approximate=s.maybe("tanh"),
        **{name: s.maybe(0.25, 1.5) for name in ("alpha", "beta", "gamma", "bias", "lambd", "max")},
        min=s.maybe(-1.0),
    )


@_draws("ScatterElements GatherElements Gather")
def _by_elements(s: Sketch) -> Case:
    axis, reductions = s.axis(2), ["add", "mul", *["max", "min"] * (s.opset >= 18)]
    indices = (np.add.outer(range(4), range(4)) + s.pick(0, 1)) % 4 - s.pick(0, 4)
    arguments = {"axis": axis, "updates": s.floats(4, 4), "reduction": s.maybe(*reductions)}
    if s.pick(False, True):
        return s.case(s.floats(4, 4), indices, **arguments)
    return s.case(s.floats(4, 4), indices=indices, **arguments)


@_draws("ScatterND GatherND")
def _by_tuples(s: Sketch) -> Case:
    return s.case(
        s.floats(3, 4, 2),
        indices=np.array([[2], [0], [1]]) - s.pick(0, 0, 3),
        updates=s.floats(3, 4, 2),
        reduction=s.maybe("add", "mul"),
        batch_dims=s.maybe(1),
    )


@_draws("OneHot")
def _one_hot(s: Sketch) -> Case:
    indices = s.integers(s.pick(0, -4) if s.opset >= 11 else 0, 3, [2, 3])
    return s.case(indices, depth=4, values=[0.0, 2.0], axis=s.maybe(0, 1))


@_draws("Trilu EyeLike")
def _diagonal(s: Sketch) -> Case:
    return s.case(s.floats(*s.sizes(2, 2, 5)), k=s.maybe(-1, 1, 2), upper=s.maybe(0))


@_draws("Gemm")
def _gemm(s: Sketch) -> Case:
    factors = {name: s.maybe(0.5) for name in ("alpha", "beta")}
    flips = {name: s.maybe(1) for name in ("transA", "transB")}
    return s.case(
        s.floats(3, 3), B=s.floats(3, 3), C=s.floats(*s.pick([], [3])), **factors, **flips
    )


@_draws("DFT")
def _fourier(s: Sketch) -> Case:
    inverse, onesided = s.maybe(1), s.maybe(1)
    parts = (2 if inverse else 1) if onesided else s.pick(1, 2)
    shape = [2, *s.sizes(s.pick(1, 2), 4, 6), parts]
    axis = s.maybe(1, len(shape) - 2, -2)
    length = s.pick(None, s.maybe(4, 8))
    return s.case(
        s.floats(*shape), axis=axis, dft_length=length, inverse=inverse, onesided=onesided
    )


@_draws("STFT")
def _short_fourier(s: Sketch) -> Case:
    return s.case(
        s.floats(1, 32, 1),
        frame_step=s.pick(4, 8),
        window=s.maybe(s.positive(8)),
        frame_length=8,
        onesided=s.maybe(0),
    )


@_draws("HammingWindow HannWindow BlackmanWindow")
def _taper(s: Sketch) -> Case:
    return s.case(np.array(s.pick(8, 9), np.int32), periodic=s.maybe(0), alpha=s.maybe(0.5))


@_draws("Attention")
def _attention(s: Sketch) -> Case:
    queries, heads, past = s.pick(1, 4), s.pick(2, 4), s.pick(0, 0, 3)
    keys = s.pick(queries, queries, 6)
    return s.case(
        s.floats(1, heads, queries, 4),
        s.floats(1, 2, keys, 4),
        s.floats(1, 2, keys, 4),
        outputs=3 if past else 1,
        attn_mask=s.maybe(s.floats(queries, keys + past)),
        past_key=s.floats(1, 2, past, 4) if past else None,
        past_value=s.floats(1, 2, past, 4) if past else None,
        is_causal=s.maybe(1),
        scale=s.maybe(0.3),
        softcap=s.pick(None, s.maybe(2.0)),
        left_window_size=s.maybe(1),
        right_window_size=s.pick(None, s.maybe(1)),
    )


@_draws("QuantizeLinear DequantizeLinear")
def _quantisation(s: Sketch) -> Case:
    dtype, axis = s.pick(np.uint8, np.int8), s.pick(0, 1, -1)
    block = s.pick(None, s.maybe(2)) if s.has("block_size") else None
    shape = ([2, 4] if axis == 0 else [4, 2]) if block else s.pick([], [4])
    shape = shape if s.has("axis") else []
    scale, offset = s.positive(*shape) / 8, s.maybe(s.integers(0, 9, shape, dtype))
    return s.case(
        s.floats(4, 4) if s.op == "QuantizeLinear" else s.integers(0, 99, [4, 4], dtype),
        **{f"{side}_scale": scale for side in "xy"},
        **{f"{side}_zero_point": offset for side in "xy"},
        axis=axis,
        block_size=block,
    )


@_draws("DynamicQuantizeLinear Unique")
def _statistics(s: Sketch) -> Case:
    if s.op == "Unique":
        values = s.integers(0, 5, [9]).astype(np.float32)
        return s.case(values, outputs=s.pick(1, 4), sorted=s.maybe(0))
    return s.case(s.pick(s.floats, s.positive)(3, 4), outputs=3)


@_draws("Cast")
def _cast(s: Sketch) -> Case:
    types = [6, 7, 9, 10, *[17, 19] * (s.opset >= 19), *[24] * (s.opset >= 24)]
    to = s.pick(*types)
    mode = s.maybe("down", "nearest") if to == 24 else None
    return s.case(3 * (s.positive if to == 24 else s.floats)(16), to=to, round_mode=mode)
