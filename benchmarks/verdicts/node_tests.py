"""ONNX's node tests, made by the onnx package, each also with its later operands frozen."""

import warnings
from functools import cache
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

FROZEN = "_frozen"


@cache
def _cases() -> dict[str, Any]:
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tests overflow and divide by zero on purpose.
        return {case.name: case for case in collect_testcases(None)}


def node_test(name: str) -> onnx.ModelProto:
    """With FROZEN after the name, every input but the first is a constant, as exporters write."""
    case = _cases()[name.removesuffix(FROZEN)]
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    if name.endswith(FROZEN):
        values = case.data_sets[0][0]
        for port, value in zip(model.graph.input[1:], values[1:], strict=False):
            is_proto = isinstance(value, onnx.TensorProto)
            constant = model.graph.initializer.add()
            constant.CopyFrom(value if is_proto else numpy_helper.from_array(np.asarray(value)))
            constant.name = port.name
        del model.graph.input[1:]
    return model
