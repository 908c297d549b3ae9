"""Operators that need a whole axis at once, on an axis too long for the NPU's own memory."""

import math

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.graph import Node, Tensor
from xpusim.repair.builder import Builder, Results, known, require_static, rewrite

# The reduction that joins the results of the blocks, and a value that changes no result.
_STAGES = {
    "ReduceL1": ("ReduceSum", 0),
    "ReduceL2": ("ReduceL2", 0),
    "ReduceMax": ("ReduceMax", -math.inf),
    "ReduceMin": ("ReduceMin", math.inf),
    "ReduceProd": ("ReduceProd", 1),
    "ReduceSum": ("ReduceSum", 0),
    "ReduceMean": ("ReduceMean", None),
}
_LEAST_BLOCKS = 4


def _blocks(new: Builder, rows: Tensor, filler: float | None, least: int = 1) -> Tensor:
    """[outer, size, inner] as [outer, blocks, block, inner], padded only if no block divides it."""
    outer, size, inner = rows.shape
    wanted = max(math.isqrt(size), least)
    require(wanted * _LEAST_BLOCKS <= size)
    block = next((n for n in range(wanted, 4 * wanted) if size % n == 0), wanted)
    if short := -size % block:
        require(filler is not None and (rows.dtype.is_float or math.isfinite(filler)))
        rows = new.extend(rows, 1, 0, short, filler or 0)
    return new.reshape(rows, (outer, -1, block, inner))


def _reduced(new: Builder, op: str, rows: Tensor) -> Tensor:
    joining, filler = _STAGES[op]
    return new.reduce(joining, new.reduce(op, _blocks(new, rows, filler), 2, keep=False), 1)


@rewrite("it reduces in two stages", _STAGES)
def reduce_in_blocks(node: Node, new: Builder) -> Results:
    require_static(node)
    data = node.inputs[0]
    axes = [axis % data.rank for axis in known(node.inputs[1])]
    require(axes)
    longest = max(axes, key=data.shape.__getitem__)
    data = new.along(data, longest, lambda rows: _reduced(new, node.op, rows))
    if others := [axis for axis in axes if data.shape[axis] > 1]:
        data = new.reduce(_STAGES[node.op][0], data, *others)
    return new.reshape(data, node.output.shape)


@rewrite("it became Exp and reductions in two stages", "Softmax LogSoftmax")
def softmax_in_blocks(node: Node, new: Builder) -> Results:
    require_static(node)

    def softmax(rows: Tensor) -> Tensor:
        shifted = new.op("Subtract", rows, _reduced(new, "ReduceMax", rows))
        powers = new.op("Exp", shifted)
        # A mean, as the sum of so many terms could overflow fp16.
        parts = new.reduce("ReduceMean", blocks := _blocks(new, powers, 0), 2, keep=False)
        total = new.reduce("ReduceSum", parts, 1)
        if node.op == "LogSoftmax":
            logarithm = new.op("Add", new.op("Log", total), math.log(blocks.shape[2]))
            return new.op("Subtract", shifted, logarithm)
        return new.op(
            "Multiply", new.op("Divide", powers, total, m_pythondiv=True), 1 / blocks.shape[2]
        )

    return new.along(node.inputs[0], node.attrs["axis"] % node.output.rank, softmax)


@rewrite("it sums within blocks, and then across them", "CumSum")
def cumulative_sum_in_blocks(node: Node, new: Builder) -> Results:
    require_static(node)

    def summed(rows: Tensor) -> Tensor:
        blocks = _blocks(new, rows, 0)
        within = new.like(node, blocks, new.constant(2))[0]
        totals = new.reduce("ReduceSum", blocks, 2)
        carried = new.like(node, totals, new.constant(1), exclusive=True)[0]
        joined = new.reshape(new.op("Add", within, carried), (rows.shape[0], -1, rows.shape[2]))
        return new.slice(joined, 1, 0, rows.shape[1])

    axis = known(node.inputs[1])[0] if node.inputs[1:] else 0
    return new.along(node.inputs[0], axis % node.output.rank, summed)


@rewrite("it picks from blocks, and then from their picks", "TopK")
def top_k_in_blocks(node: Node, new: Builder) -> Results:
    require_static(node)
    count, data = known(node.inputs[1])[0], node.inputs[0]
    rows = new.around(data, node.attrs["axis"] % data.rank)
    worst = -math.inf if node.attrs["mode"] == "max" else math.inf
    blocks = _blocks(new, rows, worst, least=math.isqrt(rows.shape[1] * count))
    outer, number, size, inner = blocks.shape
    require(node.attrs["sort"] != "index")
    values, places = new.like(node, blocks, axis=2, index_element_type="i32")
    starts = new.reshape(new.constant(range(0, number * size, size), DType.I32), (number, 1, 1))
    places = new.reshape(new.op("Add", places, starts), (outer, -1, inner))
    best, picks = new.like(
        node, new.reshape(values, places.shape), axis=1, index_element_type="i32"
    )
    indices = new.convert(new.op("GatherElements", places, picks, axis=1), node.outputs[1].dtype)
    return [new.reshape(result, node.output.shape) for result in (best, indices)]
