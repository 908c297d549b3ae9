"""The few operators that OpenVINO's host kernels get wrong, and a device's kernels need not."""

from collections.abc import Callable
from functools import partial

import numpy as np

from xpusim.compiler.dtypes import Array, DType
from xpusim.compiler.graph import Node
from xpusim.compiler.operators import is_even_local_norm

Function = Callable[..., list[Array]]


def exact_kernel(node: Node) -> Function | None:
    """A function of all the node's operands, if OpenVINO's own will not do."""
    if node.op == "LogSoftmax":
        return partial(_log_softmax, node.attrs["axis"])
    if node.op == "Equal" and node.inputs[0].dtype is DType.STRING:
        return lambda left, right: [np.asarray(left == right)]
    if is_even_local_norm(node):
        return partial(_across_even_channels, **node.attrs)
    return None


def _log_softmax(axis: int, values: Array) -> list[Array]:
    """The greatest term stays out of the sum, or the 1 that it gives would swallow a small loss."""
    if not values.size:
        return [values]
    wide = values.astype(np.float32)
    greatest = wide.argmax(axis, keepdims=True)
    with np.errstate(invalid="ignore", over="ignore"):
        shifted = wide - np.take_along_axis(wide, greatest, axis)
    terms = np.exp(shifted)
    np.put_along_axis(terms, greatest, 0, axis)
    return [shifted - np.log1p(terms.sum(axis, keepdims=True))]


def _across_even_channels(
    values: Array, _: Array, *, size: int, alpha: float, beta: float, bias: float
) -> list[Array]:
    """The window has one more channel after its centre than before it."""
    wide = values.astype(np.float32)
    pads = [(0, 0), ((size - 1) // 2, size // 2), *[(0, 0)] * (values.ndim - 2)]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(wide**2, pads), size, axis=1)
    return [wide / (bias + alpha / size * windows.sum(-1)) ** beta]
