"""Small ONNX models for tests, from ONNX's own text syntax."""

import numpy as np
import onnx
from onnx import numpy_helper

from xpusim.compiler.frontend.reading import read_onnx


def parse(text, opset=21, **initializers):
    """`parse("(float[2] x) => (float[2] y) { y = Add(x, w) }", w=array)`."""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> g {text}')
    for name, values in initializers.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    return model


def read(text, opset=21, shapes=None, **initializers):
    return read_onnx(parse(text, opset, **initializers), shapes=shapes)


def random_floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)
