"""Seeded ONNX graphs of up to rank 7, rich in the patterns that the passes rewrite."""

import math

import numpy as np
from onnx import TensorProto, helper, numpy_helper

MOST_RANK = 7
MOST_ELEMENTS = 6000


class Generator:
    """Each step reads `self.x`, of `self.shape`, and returns a result and its shape, or None."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.weights, self.inputs, self.outputs = [], [], [], []
        self.shape = [self.pick([1, 2, 2, 3, 4]) for _ in range(self.pick([2, 3, 4, 4, 5, 6, 7]))]
        self.x = self.input(self.shape)

    def model(self, steps):
        for name in steps:
            result = getattr(self, name)()
            if result is not None:
                if self.pick(range(6)) == 0:  # A second reader forbids fusion.
                    self.outputs.append(self.op("Neg", self.x))
                self.x, self.shape = result[0], list(result[1])
        names = [*self.outputs, self.op("Neg", self.x)]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        graph = helper.make_graph(self.nodes, "generated", self.inputs, outputs, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=10)

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def axis(self):
        return self.pick(range(-len(self.shape), len(self.shape)))

    def input(self, shape, dtype=TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(f"in{len(self.inputs)}", dtype, shape))
        return self.inputs[-1].name

    def constant(self, values, dtype=np.int64):
        name = f"const{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def weight(self, shape, spread=1.0):
        return self.constant(self.random.standard_normal(shape) * spread, np.float32)

    def operand(self, shape):
        return self.pick([self.input, self.weight])(shape)

    def op(self, op, *inputs, results=1, **attributes):
        names = [f"{op}{len(self.nodes)}_{index}" for index in range(results)]
        self.nodes.append(helper.make_node(op, inputs, names, names[0], **attributes))
        return names[0] if results == 1 else names

    def thinned(self, shape):
        """A shape that broadcasts to `shape`."""
        thin = [self.pick([1, size]) for size in shape]
        return thin[self.pick([0, 0, *range(len(shape) + 1)]) :]

    def grown(self, shape):
        larger = [self.pick([1, 1, 2, 3]) if size == 1 else size for size in shape]
        return larger if math.prod(larger) <= MOST_ELEMENTS else shape

    def unary(self):
        op = self.pick(["Relu", "Tanh", "Sigmoid", "Abs", "Gelu", "HardSwish", "Elu", "LeakyRelu"])
        return self.op(op, self.x), self.shape

    def binary(self):
        other = self.thinned(self.grown(self.shape))
        operands = [self.x, self.operand(other)][:: self.pick([1, -1])]
        op = self.pick(["Add", "Sub", "Mul", "Max", "Min"])
        return self.op(op, *operands), np.broadcast_shapes(self.shape, other)

    def select(self):
        mask = self.input(self.thinned(self.shape), TensorProto.BOOL)
        return self.op("Where", mask, self.x, self.operand(self.thinned(self.shape))), self.shape

    def transpose(self):
        cuts = sorted(self.pick(range(len(self.shape) + 1)) for _ in range(self.pick([2, 3, 6])))
        runs = np.split(np.arange(len(self.shape)), cuts)
        order = [int(axis) for run in self.random.permutation(len(runs)) for axis in runs[run]]
        return self.op("Transpose", self.x, perm=order), [self.shape[axis] for axis in order]

    def reshape(self):
        shape, rest = [1] * self.pick(range(2, MOST_RANK + 1)), math.prod(self.shape)
        for factor in (2, 3, 5, 7):
            while rest % factor == 0:
                shape[self.pick(range(len(shape)))] *= factor
                rest //= factor
        shape[-1] *= rest
        return self.op("Reshape", self.x, self.constant(shape)), shape

    def reduce(self):
        rank = len(self.shape)
        axes = {self.pick(range(rank)) for _ in range(self.pick([1, 2, 3]))}
        keep = rank - len(axes) < 2 or self.pick([False, True])
        shape = [1 if a in axes else s for a, s in enumerate(self.shape) if keep or a not in axes]
        written = self.constant([axis - self.pick([0, rank]) for axis in axes])
        op = self.pick(["ReduceMean", "ReduceMax", "ReduceSum", "ReduceL2", "ReduceMin"])
        return self.op(op, self.x, written, keepdims=int(keep)), shape

    def along_axis(self):
        op = self.pick(["Softmax", "LogSoftmax", "CumSum"])
        if op != "CumSum":
            return self.op(op, self.x, axis=self.axis()), self.shape
        axis = self.constant(self.axis())
        return self.op(op, self.x, axis, reverse=self.pick([0, 1])), self.shape

    def concat(self):
        axis, other, shape = self.axis(), list(self.shape), list(self.shape)
        other[axis] = self.pick([1, 2])
        shape[axis] += other[axis]
        operands = [self.x, self.operand(other)][:: self.pick([1, -1])]
        return self.op("Concat", *operands, axis=axis), shape

    def split(self):
        axis, shape = self.axis(), list(self.shape)
        if shape[axis] < 2:
            return None
        first = self.pick(range(1, shape[axis]))
        sizes = self.constant([first, shape[axis] - first])
        kept, other = self.op("Split", self.x, sizes, axis=axis, results=2)
        self.outputs.append(other)
        shape[axis] = first
        return kept, shape

    def slice(self):
        axes = sorted({self.pick(range(len(self.shape))) for _ in range(2)})
        shape, edges = list(self.shape), []
        for axis in axes:
            start, step = self.pick(range(shape[axis])), self.pick([1, 1, 2, -1])
            edges.append((start, 2**62 * np.sign(step), axis, step))
            shape[axis] = len(range(shape[axis])[start::step])
        return self.op("Slice", self.x, *map(self.constant, zip(*edges, strict=True))), shape

    def tile(self):
        repeats = [self.pick([1, 1, 1, 2]) for _ in self.shape]
        shape = [size * count for size, count in zip(self.shape, repeats, strict=True)]
        fits = math.prod(shape) <= MOST_ELEMENTS
        return (self.op("Tile", self.x, self.constant(repeats)), shape) if fits else None

    def expand(self):
        shape = self.grown([1] * (len(self.shape) < MOST_RANK) + self.shape)
        return self.op("Expand", self.x, self.constant(shape)), shape

    def product(self):
        depth, columns = self.shape[-1], self.pick([1, 2, 5])
        other = [*self.thinned(self.shape[:-2]), depth, columns]
        result = self.op("MatMul", self.x, self.operand(other))
        return self.op("Add", result, self.weight([columns])), [*self.shape[:-1], columns]

    def convolution(self):
        shape = [1, self.shape[0], self.shape[1], math.prod(self.shape[2:])]
        image = self.op("Reshape", self.x, self.constant(shape))
        result = self.op("Conv", image, self.weight([shape[1], shape[1], 3, 3], 0.3), pads=[1] * 4)
        variance = self.constant(self.random.uniform(0.5, 2, shape[1]), np.float32)
        statistics = [self.weight([shape[1]]) for _ in range(3)]
        result = self.op("BatchNormalization", result, *statistics, variance)
        return self.op("Add", self.op("Relu", result), image), shape

    def layer_norm(self):
        scale, axis = self.weight(self.shape[-1:]), -1
        return self.op("LayerNormalization", self.x, scale, axis=axis, epsilon=0.1), self.shape

    def rms_norm(self):
        two = self.constant(2, np.float32)
        square = self.op(*self.pick([("Mul", self.x, self.x), ("Pow", self.x, two)]))
        mean = self.op("ReduceMean", square, self.constant([-1]))
        root = self.op("Sqrt", self.op("Add", mean, self.constant(0.01, np.float32)))
        if self.pick([False, True]):
            return self.op("Div", self.x, root), self.shape
        return self.op("Mul", self.x, self.op("Reciprocal", root)), self.shape

    def rotary(self):
        if self.shape[-1] % 2:
            return None
        half, last = self.shape[-1] // 2, self.constant([-1])
        low, high = (
            self.op("Slice", self.x, self.constant([start]), self.constant([start + half]), last)
            for start in (0, half)
        )
        turned = self.op("Concat", self.op("Neg", high), low, axis=-1)
        cosine, sine = (self.operand(self.shape[-2:]) for _ in range(2))
        return self.op(
            "Add", self.op("Mul", self.x, cosine), self.op("Mul", turned, sine)
        ), self.shape

    def attention(self):
        shape = [1, self.shape[0], math.prod(self.shape[1:-1]), self.shape[-1]]
        query, length = self.op("Reshape", self.x, self.constant(shape)), self.pick([2, 5])
        operands = [query, *(self.input([*shape[:2], length, shape[3]]) for _ in range(2))]
        mask = self.pick(["none", "causal", "added", "boolean"])
        if mask == "added":
            operands.append(self.operand([shape[2], length]))
        elif mask == "boolean":
            allowed = self.random.random((shape[2], length)) < 0.6
            allowed[:, 0] = True
            operands.append(self.constant(allowed, bool))
        scale = self.pick([{}, {"scale": 0.25}])
        return self.op("Attention", *operands, is_causal=int(mask == "causal"), **scale), shape

    def quantise(self):
        """Twice with a move between, on the same grid or not, as quantisers leave it."""
        scale = self.random.uniform(0.02, 0.04)
        self.x = self._on_grid(scale)
        self.x, self.shape = self.pick([self.transpose, self.reshape, self.slice, self.concat])()
        return self._on_grid(scale * self.pick([1, 1, 1.37])), self.shape

    def _on_grid(self, scale):
        grid = self.constant(scale, np.float32), self.constant(128, np.uint8)
        return self.op("DequantizeLinear", self.op("QuantizeLinear", self.x, *grid), *grid)


STEPS = [
    *("unary", "binary", "binary", "select", "transpose", "reshape", "reshape", "reduce"),
    *("along_axis", "concat", "split", "slice", "tile", "expand", "product", "convolution"),
    *("layer_norm", "rms_norm", "rotary", "attention"),
]


def random_model(seed):
    """One in four is quantised, at its input, where rounding cannot move a value off a tie."""
    generator = Generator(seed)
    steps = [generator.pick(STEPS) for _ in range(7)]
    return generator.model(["quantise", *steps] if seed % 4 == 0 else steps)
