"""Our tensors and nodes as OpenVINO's."""

import importlib
from collections.abc import Mapping
from functools import cache
from typing import Any

from xpusim.compiler.frontend.toolkit import ov
from xpusim.compiler.frontend.weights import is_large, openvino_constant, openvino_type
from xpusim.compiler.graph import Tensor


@cache
def _factory(opset: int) -> Any:
    return importlib.import_module("openvino.utils.node_factory").NodeFactory(f"opset{opset}")


def make_operation(op: str, opset: int, operands: list[Any], attrs: Mapping[str, Any]) -> Any:
    return _factory(opset).create(op, operands, dict(attrs))


def parameter(tensor: Tensor) -> Any:
    return ov.op.Parameter(openvino_type(tensor.dtype), ov.PartialShape(tensor.shape_text))


def stand_in(tensor: Tensor) -> Any:
    """An operand that is enough to infer shapes from."""
    if tensor.value is None or is_large(tensor.dtype, tensor.shape):
        return parameter(tensor).output(0)
    return openvino_constant(tensor).output(0)
