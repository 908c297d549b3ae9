"""An ONNX graph under construction: one value flows through a chain of random steps."""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 21
MAX_CONSTANT_ELEMENTS = 4_000_000


class UnfitError(Exception):
    """The step does not apply to the chain's current shape or type."""


def require(condition: object) -> None:
    if not condition:
        raise UnfitError


def onnx_type(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


class Chain:
    """Tracks the current value's name, nominal shape and type."""

    def __init__(
        self, rng: random.Random, shape: Sequence[int], dtype: str, runtime_share: float
    ) -> None:
        self.rng = rng
        self.runtime_share = runtime_share
        self.nodes: list[onnx.NodeProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.shape, self.dtype = list(shape), dtype
        self.value = self.input(shape, dtype)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith("float")

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def axis(self) -> int:
        require(self.rank)
        return self.rng.randrange(self.rank)

    def axes(self, most: int = 3) -> list[int]:
        require(self.rank)
        return sorted(self.rng.sample(range(self.rank), self.rng.randint(1, min(most, self.rank))))

    def input(self, shape: Sequence[int], dtype: str) -> str:
        name = f"x{len(self.inputs)}"
        self.inputs.append(helper.make_tensor_value_info(name, onnx_type(dtype), list(shape)))
        return name

    def constant(self, values: Any, dtype: str = "int64") -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def operand(self, values: Any, dtype: str = "int64") -> str:
        """An operand that is usually constant, such as axes or pads."""
        if self.chance(self.runtime_share):
            return self.input(np.shape(values), dtype)
        return self.constant(values, dtype)

    def data(
        self, shape: Sequence[int], dtype: str | None = None, runtime_share: float = 0.5
    ) -> str:
        """A second tensor of data: an input, or a constant with varied values."""
        dtype = dtype or self.dtype
        count = math.prod(shape)
        require(count <= MAX_CONSTANT_ELEMENTS)
        if len(shape) <= 5 and self.chance(runtime_share):
            return self.input(shape, dtype)
        steps = (np.arange(count) * 3 + self.rng.randrange(7)) % 7
        if dtype == "bool":
            return self.constant((steps % 2).reshape(shape), dtype)
        values = (steps + 2) * (0.13 if dtype.startswith("float") else 1)
        return self.constant(values.reshape(shape), dtype)

    def indices(self, shape: Sequence[int], limit: int, dtype: str = "int64") -> str:
        require(math.prod(shape) <= MAX_CONSTANT_ELEMENTS)
        if len(shape) <= 5 and self.chance(0.4):
            return self.input(shape, dtype)
        values = (np.arange(math.prod(shape)) * 5 + 1) % max(limit, 1)
        return self.constant(values.reshape(shape), dtype)

    def apply(
        self,
        op: str,
        *operands: str,
        shape: Sequence[int] | None = None,
        dtype: str | None = None,
        outputs: int = 1,
        keep: int = 0,
        position: int = 0,
        **attributes: Any,
    ) -> None:
        """Append `op` with the current value as operand `position`; go on from output `keep`."""
        name = f"{op.lower()}{len(self.nodes)}"
        results = [f"{name}_{index}" for index in range(outputs)]
        inputs = [*operands[:position], self.value, *operands[position:]]
        self.nodes.append(helper.make_node(op, inputs, results, name, **attributes))
        self.value = results[keep]
        self.shape = self.shape if shape is None else list(shape)
        self.dtype = dtype or self.dtype

    def model(self) -> onnx.ModelProto:
        output = helper.make_tensor_value_info(self.value, onnx_type(self.dtype), None)
        graph = helper.make_graph(self.nodes, "chain", self.inputs, [output], self.constants)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10
        )
