"""Rewrites of quantised patterns."""

import numpy as np

from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.graph import Node, Tensor
from xpusim.repair.builder import Builder, Results, rewrite

_DEQUANTISING = ("Multiply", "Subtract", "Convert", "FakeQuantize")


def _steps(new: Builder, tensor: Tensor) -> list[Node]:
    """The nodes that dequantise a tensor, the last one first."""
    steps = [new.producer(tensor, *_DEQUANTISING)]
    while steps[-1].op not in ("Convert", "FakeQuantize"):
        steps.append(new.producer(steps[-1].inputs[0], *_DEQUANTISING))
    return steps


def _is_alike(first: Node, second: Node) -> bool:
    if (first.op, first.attrs, first.inputs[0].dtype) != (
        second.op,
        second.attrs,
        second.inputs[0].dtype,
    ):
        return False
    return all(
        one.value is not None and one.elements == 1 and np.array_equal(one.value, other.value)  # type: ignore[arg-type]
        for one, other in zip(first.inputs[1:], second.inputs[1:], strict=True)
    )


@rewrite("the branches are joined first, and dequantised once", "Concat")
def dequantise_after_concat(node: Node, new: Builder) -> Results:
    branches = [_steps(new, tensor) for tensor in node.inputs]
    for steps in branches[1:]:
        require(len(steps) == len(branches[0]) and all(map(_is_alike, branches[0], steps)))
    joined = new.concat([steps[-1].inputs[0] for steps in branches], node.attrs["axis"])
    for step in reversed(branches[0]):
        joined = new.like(step, joined)[0]
    return joined
