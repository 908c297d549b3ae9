"""The steps of a random chain. Each appends valid ONNX, or raises UnfitError."""

import math
from collections.abc import Callable

from benchmarks.verdicts.chain import Chain, onnx_type, require

COMMON_TYPES = ("float32", "float32", "float16", "int32", "int64")
RARE_TYPES = ("float64", "int8", "uint8", "bool", "int16", "uint16", "uint32", "uint64")
FLOAT_UNARY = [
    "Relu",
    "Sigmoid",
    "Tanh",
    "Exp",
    "Log",
    "Sqrt",
    "Erf",
    "Gelu",
    "HardSwish",
    "HardSigmoid",
    "LeakyRelu",
    "Elu",
    "Selu",
    "Celu",
    "Softplus",
    "Softsign",
    "Mish",
    "Floor",
    "Ceil",
    "Round",
    "Sin",
    "Cos",
    "Tan",
    "Atan",
    "Reciprocal",
    "Relu",
    "Sigmoid",
    "IsNaN",
    "IsInf",
]
REDUCTIONS = [
    "ReduceSum",
    "ReduceMean",
    "ReduceMax",
    "ReduceMin",
    "ReduceProd",
    "ReduceL1",
    "ReduceL2",
    "ReduceSum",
    "ReduceMean",
    "ReduceMax",
    "ReduceSumSquare",
    "ReduceLogSumExp",
]


def broadcastable(c: Chain) -> list[int]:
    kind = c.rng.choice(("same", "same", "scalar", "ones", "ones", "tail"))
    if kind == "scalar":
        return []
    if kind == "ones":
        return [dim if c.chance(0.5) else 1 for dim in c.shape]
    return c.shape[c.rng.randint(0, max(c.rank - 1, 0)) :] if kind == "tail" else c.shape


def unary(c: Chain) -> None:
    if c.dtype == "bool":
        return c.apply("Not")
    if c.is_float and c.chance(0.8):
        op = c.rng.choice(FLOAT_UNARY)
        return c.apply(op, dtype="bool" if op.startswith("Is") else None)
    signed = () if c.dtype.startswith("u") else ("Neg", "Relu")
    return c.apply(c.rng.choice(("Abs", "Sign", *signed)))


def clip(c: Chain) -> None:
    require(c.dtype != "bool")
    c.apply("Clip", c.operand(1, c.dtype), c.operand(6, c.dtype))


def binary(c: Chain) -> None:
    ops = ["Add", "Add", "Mul", "Mul", "Sub", "Div", "Max", "Min", "Pow", "Mod"]
    if c.dtype == "bool":
        ops = ["And", "Or", "Xor"]
    elif not c.is_float:
        ops.append(c.rng.choice(("BitwiseAnd", "BitwiseOr", "BitwiseXor")))
    op = c.rng.choice(ops)
    other, shape = broadcastable(c), c.shape
    if len(other) == c.rank and c.chance(0.25):
        other = [3 if dim == 1 else size for dim, size in zip(c.shape, other, strict=True)]
        shape = [max(pair) for pair in zip(c.shape, other, strict=True)]
    operand = c.value if shape is c.shape and c.chance(0.1) else c.data(other)
    options = {"fmod": int(c.is_float)} if op == "Mod" else {}
    c.apply(op, operand, shape=shape, position=int(c.chance(0.2)), **options)


def prelu(c: Chain) -> None:
    require(c.is_float)
    c.apply("PRelu", c.data(broadcastable(c), runtime_share=0.2))


def compare(c: Chain) -> None:
    ordered = () if c.dtype == "bool" else ("Less", "Greater", "LessOrEqual", "GreaterOrEqual")
    c.apply(c.rng.choice(("Equal", *ordered)), c.data(broadcastable(c)), dtype="bool")


def where(c: Chain) -> None:
    if c.dtype == "bool":
        dtype = c.rng.choice(COMMON_TYPES)
        branches = [c.data(broadcastable(c), dtype) for _ in range(2)]
        return c.apply("Where", *branches, dtype=dtype)
    return c.apply("Where", c.data(broadcastable(c), "bool"), c.data(broadcastable(c)), position=1)


def cast(c: Chain) -> None:
    dtype = c.rng.choice(COMMON_TYPES if c.chance(0.65) else RARE_TYPES)
    require(dtype != c.dtype)
    c.apply("Cast", to=onnx_type(dtype), dtype=dtype)


def reshape(c: Chain) -> None:
    shape, rank = list(c.shape), c.rng.choice((1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7))
    require(shape and all(shape))
    while len(shape) > rank:
        at = c.rng.randrange(len(shape) - 1)
        shape[at : at + 2] = [shape[at] * shape[at + 1]]
    while len(shape) < rank:
        at = c.rng.randrange(len(shape))
        factor = c.rng.choice([f for f in (2, 3, 4, 5) if shape[at] % f == 0] or [1])
        shape[at : at + 1] = [shape[at] // factor, factor]
    target = list(shape)
    if c.chance(0.4):
        target[c.rng.randrange(rank)] = -1
    c.apply("Reshape", c.operand(target), shape=shape)


def flatten(c: Chain) -> None:
    axis = c.axis()
    c.apply("Flatten", axis=axis, shape=[math.prod(c.shape[:axis]), math.prod(c.shape[axis:])])


def transpose(c: Chain) -> None:
    require(c.rank > 1)
    order = c.rng.sample(range(c.rank), c.rank)
    c.apply("Transpose", perm=order, shape=[c.shape[axis] for axis in order])


def unsqueeze(c: Chain) -> None:
    axis = c.rng.randint(0, c.rank)
    c.apply("Unsqueeze", c.operand([axis]), shape=[*c.shape[:axis], 1, *c.shape[axis:]])


def squeeze(c: Chain) -> None:
    require(1 in c.shape)
    axis = c.rng.choice([axis for axis, dim in enumerate(c.shape) if dim == 1])
    c.apply("Squeeze", c.operand([axis]), shape=c.shape[:axis] + c.shape[axis + 1 :])


def slice_(c: Chain) -> None:
    axes, shape, bounds = c.axes(2), list(c.shape), []
    for axis in axes:
        dim, step = shape[axis], c.rng.choice((1, 1, 1, 2, 2, 3, -1, -2))
        start = c.rng.randint(0, dim // 2) if c.chance(0.5) else 0
        end = c.rng.randint(start + 1, max(dim, start + 1)) if c.chance(0.5) else 2**31 - 1
        start, end = (start, end) if step > 0 else (-1 - start, -1 - end)
        shape[axis] = len(range(dim)[start:end:step])
        bounds.append((start, end, step))
    starts, ends, steps = zip(*bounds, strict=True)
    operands = c.operand(starts), c.operand(ends), c.constant(axes), c.constant(steps)
    c.apply("Slice", *operands, shape=shape)


def resized(c: Chain, axis: int, size: int) -> list[int]:
    return [*c.shape[:axis], size, *c.shape[axis + 1 :]]


def concat(c: Chain) -> None:
    axis = c.axis()
    extra = c.shape[axis] if (twice := c.chance(0.4)) else c.rng.randint(1, 4)
    other = c.value if twice else c.data(resized(c, axis, extra))
    c.apply("Concat", other, axis=axis, shape=resized(c, axis, c.shape[axis] + extra))


def split(c: Chain) -> None:
    axis = c.axis()
    require(c.shape[axis] > 1)
    first, keep = c.rng.randrange(1, c.shape[axis]), c.rng.randrange(2)
    sizes = [first, c.shape[axis] - first]
    shape = resized(c, axis, sizes[keep])
    c.apply("Split", c.operand(sizes), axis=axis, outputs=2, keep=keep, shape=shape)


def tile(c: Chain) -> None:
    axes = c.axes()
    repeats = [c.rng.randint(2, 3) if axis in axes else 1 for axis in range(c.rank)]
    shape = [dim * times for dim, times in zip(c.shape, repeats, strict=True)]
    c.apply("Tile", c.operand(repeats), shape=shape)


def expand(c: Chain) -> None:
    shape = [c.rng.randint(1, 4) if dim == 1 else dim for dim in c.shape]
    if shape == c.shape or c.chance(0.2):
        shape.insert(0, 2)
    c.apply("Expand", c.operand(shape), shape=shape)


def pad(c: Chain) -> None:
    mode = c.rng.choice(("constant", "constant", "reflect", "edge"))
    pads, shape = [0] * (2 * c.rank), list(c.shape)
    for axis in c.axes():
        most = min(2, shape[axis] - 1) if mode == "reflect" else 2
        least = -1 if shape[axis] > 2 and c.chance(0.1) else 0
        for side in (axis, axis + c.rank):
            pads[side] = c.rng.randint(least, max(most, least))
            shape[axis] += pads[side]
    value = [c.operand(1, c.dtype)] if mode == "constant" and c.chance(0.4) else []
    c.apply("Pad", c.operand(pads), *value, mode=mode, shape=shape)


def gather(c: Chain) -> None:
    axis, picked = c.axis(), c.rng.choice(([], [1], [3], [5], [2, 3]))
    indices = c.indices(picked, c.shape[axis], c.rng.choice(("int64", "int32")))
    c.apply("Gather", indices, axis=axis, shape=c.shape[:axis] + picked + c.shape[axis + 1 :])


def gather_elements(c: Chain) -> None:
    axis = c.axis()
    shape = resized(c, axis, c.rng.choice((1, 3, c.shape[axis])))
    c.apply("GatherElements", c.indices(shape, c.shape[axis]), axis=axis, shape=shape)


def gather_nd(c: Chain) -> None:
    depth = c.axis() + 1
    c.apply("GatherND", c.indices([3, depth], min(c.shape)), shape=[3, *c.shape[depth:]])


def scatter(c: Chain) -> None:
    axis, reduction = c.axis(), c.rng.choice(("none", "none", "none", "add", "max"))
    if c.chance(0.5):
        operands = c.indices([2, axis + 1], min(c.shape)), c.data([2, *c.shape[axis + 1 :]])
        return c.apply("ScatterND", *operands, reduction=reduction)
    shape = resized(c, axis, 1)
    operands = c.indices(shape, c.shape[axis]), c.data(shape)
    return c.apply("ScatterElements", *operands, axis=axis, reduction=reduction)


def reduced(c: Chain, axes: list[int], keep: int) -> list[int]:
    return [1 if i in axes else dim for i, dim in enumerate(c.shape) if keep or i not in axes]


def reduce(c: Chain) -> None:
    require(c.dtype != "bool")
    axes, keep = c.axes(), c.rng.randrange(2)
    op = c.rng.choice(REDUCTIONS if c.is_float else REDUCTIONS[:5])
    c.apply(op, c.operand(axes), keepdims=keep, shape=reduced(c, axes, keep))


def arg_extreme(c: Chain) -> None:
    require(c.dtype != "bool")
    axis, keep, op = c.axis(), c.rng.randrange(2), c.rng.choice(("ArgMax", "ArgMin"))
    c.apply(op, axis=axis, keepdims=keep, shape=reduced(c, [axis], keep), dtype="int64")


def top_k(c: Chain) -> None:
    require(c.dtype != "bool" and all(c.shape))
    axis, keep = c.axis(), int(c.chance(0.3))
    k = c.rng.randint(1, min(c.shape[axis], 10))
    shape, dtype = resized(c, axis, k), "int64" if keep else None
    c.apply("TopK", c.operand([k]), axis=axis, outputs=2, keep=keep, shape=shape, dtype=dtype)


def cumulative_sum(c: Chain) -> None:
    require(c.dtype != "bool")
    flags = {"exclusive": int(c.chance(0.2)), "reverse": int(c.chance(0.2))}
    c.apply("CumSum", c.operand(c.axis()), **flags)


def softmax(c: Chain) -> None:
    require(c.is_float)
    op = c.rng.choice(("Softmax",) * 4 + ("LogSoftmax", "LogSoftmax", "Hardmax"))
    c.apply(op, axis=-1 if c.rank and c.chance(0.4) else c.axis())


def normalise(c: Chain) -> None:
    require(c.is_float and c.rank > 1)
    kind = c.rng.choice(("layer", "layer", "instance", "batch", "group", "lp", "lrn"))
    if kind == "layer":
        axis = c.rank - 1 if c.chance(0.7) else c.axis()
        operands = [c.data(c.shape[axis:], runtime_share=0.1) for _ in range(2)]
        return c.apply("LayerNormalization", *operands, axis=axis)
    if kind == "lp":
        return c.apply("LpNormalization", axis=c.axis(), p=c.rng.randint(1, 2))
    require(c.rank > 2)
    if kind == "lrn":
        return c.apply("LRN", size=3)
    require(kind != "group" or c.shape[1] % 2 == 0)
    count = 4 if kind == "batch" else 2
    operands = [c.data([c.shape[1]], runtime_share=c.runtime_share) for _ in range(count)]
    options = {"num_groups": 2} if kind == "group" else {}
    return c.apply(f"{kind.title()}Normalization", *operands, **options)


def matmul(c: Chain) -> None:
    require(c.rank and c.dtype not in ("bool", "int8", "uint8", "int16", "uint16"))
    columns = c.rng.choice((1, 4, 7, 16, 32))
    batch = c.shape[:-2] if c.chance(0.4) else []
    weights = c.data([*batch, c.shape[-1], columns], runtime_share=0.35)
    c.apply("MatMul", weights, shape=[*c.shape[:-1], columns])


def window(c: Chain, may_dilate: bool) -> tuple[dict[str, list[int]], list[int]]:
    """Window attributes that fit the current spatial shape, and the spatial shape they give."""
    require(c.is_float and 3 <= c.rank <= 5)
    size, stride = c.rng.choice((1, 2, 3, 3, 3, 5, 7, 13)), c.rng.choice((1, 1, 1, 2, 2, 3, 9))
    dilation = 2 if may_dilate and c.chance(0.15) else 1
    padding, count = c.rng.choice((0, size // 2)), c.rank - 2
    reach = (size - 1) * dilation + 1
    spatial = [(dim + 2 * padding - reach) // stride + 1 for dim in c.shape[2:]]
    require(min(spatial) > 0)
    attributes = {"kernel_shape": [size] * count, "strides": [stride] * count}
    attributes |= {"pads": [padding] * 2 * count, "dilations": [dilation] * count}
    return attributes, spatial


def convolve(c: Chain) -> None:
    attributes, spatial = window(c, may_dilate=True)
    channels = c.shape[1]
    group = c.rng.choice((1, 1, 1, channels or 1, 2 if channels % 2 == 0 else 1))
    filters = group * c.rng.choice((1, 2) if group > 2 else (3, 8, 16))
    weights = c.data([filters, channels // group, *attributes["kernel_shape"]], runtime_share=0.15)
    bias = [c.data([filters], runtime_share=0.05)] if c.chance(0.5) else []
    c.apply(
        "Conv", weights, *bias, group=group, shape=[c.shape[0], filters, *spatial], **attributes
    )


def deconvolve(c: Chain) -> None:
    require(c.is_float and 3 <= c.rank <= 5)
    size, stride, count = c.rng.randint(2, 4), c.rng.randint(1, 2), c.rank - 2
    group = c.rng.choice((1, 1, 1, c.shape[1] or 1))
    filters = 1 if group > 1 else c.rng.choice((3, 8))
    weights = c.data([c.shape[1], filters, *[size] * count], runtime_share=0.15)
    shape = [c.shape[0], filters * group, *((dim - 1) * stride + size for dim in c.shape[2:])]
    c.apply("ConvTranspose", weights, strides=[stride] * count, group=group, shape=shape)


def pool(c: Chain) -> None:
    op = c.rng.choice(("MaxPool", "MaxPool", "AveragePool", "AveragePool", "Global"))
    attributes, spatial = window(c, may_dilate=op == "MaxPool")
    if op == "Global":
        op = c.rng.choice(("GlobalAveragePool", "GlobalMaxPool"))
        return c.apply(op, shape=c.shape[:2] + [1] * len(spatial))
    flags = {"count_include_pad": c.rng.randrange(2)} if op == "AveragePool" else {}
    return c.apply(op, shape=c.shape[:2] + spatial, **attributes, **flags)


def resize(c: Chain) -> None:
    require(c.dtype != "bool" and c.rank > 1 and all(c.shape))
    axes = range(2, c.rank) if c.rank > 2 and c.chance(0.85) else c.axes(2)
    factor = c.rng.choice((2, 2, 2, 3, 1.5, 0.5))
    scales = [factor if axis in axes else 1 for axis in range(c.rank)]
    shape = [int(dim * scale) for dim, scale in zip(c.shape, scales, strict=True)]
    require(all(shape))
    operands = ("", c.operand(scales, "float32")) if c.chance(0.5) else ("", "", c.operand(shape))
    mode = c.rng.choice(("nearest", "nearest", "linear", "linear", "cubic"))
    mapping = c.rng.choice(("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"))
    c.apply("Resize", *operands, mode=mode, coordinate_transformation_mode=mapping, shape=shape)


def move_blocks(c: Chain) -> None:
    require(c.rank == 4)
    batch, channels, height, width = c.shape
    if c.chance(0.5):
        require(channels % 4 == 0)
        shape = [batch, channels // 4, height * 2, width * 2]
        return c.apply("DepthToSpace", blocksize=2, mode=c.rng.choice(("DCR", "CRD")), shape=shape)
    require(height % 2 == width % 2 == 0)
    return c.apply(
        "SpaceToDepth", blocksize=2, shape=[batch, channels * 4, height // 2, width // 2]
    )


def one_hot(c: Chain) -> None:
    require(c.dtype in ("int32", "int64"))
    operands = c.operand(4), c.operand([0, 1], "float32")
    c.apply("OneHot", *operands, shape=[*c.shape, 4], dtype="float32")


def triangle(c: Chain) -> None:
    require(c.rank > 1)
    c.apply("Trilu", *([c.operand(1)] if c.chance(0.5) else []), upper=c.rng.randrange(2))


def quantise(c: Chain) -> None:
    require(c.dtype in ("float32", "float16"))
    storage, axis = c.rng.choice(("uint8", "uint8", "int8", "int8", "uint16", "int16")), c.axis()
    shape = [c.shape[axis]] if c.chance(0.2) else []
    zero = [3] * shape[0] if shape else 3
    operands = c.data(shape, runtime_share=c.runtime_share), c.constant(zero, storage)
    c.apply("QuantizeLinear", *operands, axis=axis)
    c.apply("DequantizeLinear", *operands, axis=axis)


def non_zero(c: Chain) -> None:
    require(c.rank and c.chance(0.4))
    c.apply("NonZero", shape=[c.rank, math.prod(c.shape)], dtype="int64")


def grid_sample(c: Chain) -> None:
    require(c.is_float and c.rank == 4)
    mode = c.rng.choice(("linear", "nearest", "cubic"))
    c.apply("GridSample", c.data([c.shape[0], 5, 6, 2]), mode=mode, shape=[*c.shape[:2], 5, 6])


def recur(c: Chain) -> None:
    require(c.is_float and c.rank == 3 and c.shape[0] <= 16)
    op, gates = c.rng.choice((("LSTM", 4), ("GRU", 3)))
    direction = c.rng.choice(("forward", "forward", "reverse", "bidirectional"))
    ways, hidden = 1 + (direction == "bidirectional"), 8
    weights = [
        c.data([ways, gates * hidden, width], runtime_share=c.runtime_share)
        for width in (c.shape[2], hidden)
    ]
    shape = [c.shape[0], ways, c.shape[1], hidden]
    c.apply(op, *weights, hidden_size=hidden, direction=direction, shape=shape)


# How often each step is drawn, before those that do not fit are discarded.
STEP_WEIGHTS: dict[Callable[[Chain], None], float] = {
    unary: 6, clip: 1, binary: 8, prelu: 0.5, compare: 1.5, where: 2, cast: 4, reshape: 5,
    flatten: 0.7, transpose: 4, unsqueeze: 2, squeeze: 1.5, slice_: 4, concat: 3, split: 1.5,
    tile: 2, expand: 2, pad: 3, gather: 3, gather_elements: 1, gather_nd: 0.7, scatter: 1.3,
    reduce: 5, arg_extreme: 1.3, top_k: 1.5, cumulative_sum: 1.5, softmax: 3, normalise: 3,
    matmul: 4, convolve: 6, deconvolve: 1.5, pool: 5, resize: 2.5, move_blocks: 3, one_hot: 1,
    triangle: 0.5, quantise: 1.2, non_zero: 0.6, grid_sample: 1, recur: 1,
}  # fmt: skip
