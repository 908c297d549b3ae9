"""The layers of a convolutional network, in float or as int8 QDQ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from onnx import TensorProto

from xpusim.zoo.builder import BuiltIn, GraphBuilder, weight_name

Precision = Literal["fp32", "fp16", "int8"]
Activation = Literal["linear", "relu", "relu6", "leaky"]

_OPSET = 17
_RECTIFIED_RMS = math.sqrt(0.5)
_QUANTISED_RANGE_IN_RMS = 6.0
_BIAS_RMS = 0.05
# The largest of several neighbours is larger than a typical one.
_MAX_POOL_GAIN = 1.5


@dataclass(frozen=True)
class Features:
    """A square feature map. `rms` is its expected size, given a standard normal image."""

    name: str
    channels: int
    size: int
    rms: float = 1.0
    # The scale and zero point of the quantiser that it last went through.
    quantiser: tuple[str, ...] = ()


class ConvNet:
    """Each layer's weights are scaled to its input, so the signal neither dies nor overflows.

    Batch normalisation is already folded. The int8 form follows ONNX Runtime's quantiser: uint8
    activations, per-channel int8 weights, and a ReLU absorbed by the quantiser after it.
    """

    def __init__(self, name: str, precision: Precision, batch: int, seed: int) -> None:
        self.graph = GraphBuilder(name, _OPSET, seed)
        self.dtype = TensorProto.FLOAT16 if precision == "fp16" else TensorProto.FLOAT
        self._quantised = precision == "int8"
        self._batch = batch

    def image(self, size: int) -> Features:
        name = self.graph.input("image", self.dtype, [self._batch, 3, size, size])
        return self._activate("", Features(name, 3, size))

    def conv(
        self,
        scope: str,
        x: Features,
        channels: int,
        kernel: int = 1,
        *,
        stride: int = 1,
        groups: int = 1,
        pad: int | None = None,
        activation: Activation = "relu",
        rms: float = 1.0,
        output: str = "",
    ) -> Features:
        """A convolution and its activation. One that names its `output` is left as it is."""
        pad = kernel // 2 if pad is None else pad
        weights = self._weights(
            scope, (channels, x.channels // groups, kernel, kernel), rms / x.rms
        )
        name = self.graph.node(
            scope,
            "Conv",
            x.name,
            *weights,
            kernel_shape=[kernel] * 2,
            strides=[stride] * 2,
            pads=[pad] * 4,
            group=groups,
            output=output,
        )
        size = (x.size + 2 * pad - kernel) // stride + 1
        y = Features(name, channels, size, rms)
        return y if output else self._activate(scope, y, activation)

    def add(self, scope: str, x: Features, y: Features, activation: Activation) -> Features:
        total = replace(
            x, name=self.graph.node(scope, "Add", x.name, y.name), rms=math.hypot(x.rms, y.rms)
        )
        return self._activate(scope, total, activation, keeps_rms=True)

    def concat(self, scope: str, *parts: Features) -> Features:
        name = self.graph.node(scope, "Concat", *(part.name for part in parts), axis=1)
        channels = sum(part.channels for part in parts)
        rms = math.sqrt(sum(part.channels * part.rms**2 for part in parts) / channels)
        return self._activate(scope, Features(name, channels, parts[0].size, rms))

    def max_pool(self, scope: str, x: Features, kernel: int, pad: int = 0) -> Features:
        name = self.graph.node(
            scope, "MaxPool", x.name, kernel_shape=[kernel] * 2, strides=[2, 2], pads=[pad] * 4
        )
        size = (x.size + 2 * pad - kernel) // 2 + 1
        return self._quantise(scope, replace(x, name=name, size=size, rms=x.rms * _MAX_POOL_GAIN))

    def global_pool(self, x: Features, output: str = "") -> Features:
        name = self.graph.node("/pool", "GlobalAveragePool", x.name)
        pooled = self._quantise("/pool", replace(x, name=name, size=1))
        return replace(pooled, name=self.graph.node("", "Flatten", pooled.name, output=output))

    def classifier(self, x: Features, classes: int) -> BuiltIn:
        x = self.global_pool(x)
        weights = self._weights("/fc", (classes, x.channels), 1 / x.rms)
        self.graph.node("/fc", "Gemm", x.name, *weights, transB=1, output="logits")
        return self.finish(logits=[classes])

    def finish(self, **outputs: Sequence[int]) -> BuiltIn:
        for name, shape in outputs.items():
            self.graph.output(name, self.dtype, [self._batch, *shape])
        return self.graph.finish()

    def _weights(self, scope: str, shape: tuple[int, ...], gain: float) -> tuple[str, str]:
        graph = self.graph
        name = weight_name(scope, "weight")
        rms = gain / math.sqrt(math.prod(shape[1:]))
        per_channel = shape[:1] + (1,) * (len(shape) - 1)
        bias = graph.random(weight_name(scope, "bias"), self.dtype, shape[:1], _BIAS_RMS)
        if not self._quantised:
            graph.weight(
                name,
                self.dtype,
                shape,
                lambda: graph.levels(name, shape) * graph.scales(name, per_channel, rms),
            )
            return name, bias
        graph.weight(name, TensorProto.INT8, shape, lambda: graph.levels(name, shape))
        scale = graph.weight(
            f"{name}_scale", self.dtype, shape[:1], lambda: graph.scales(name, shape[:1], rms)
        )
        return graph.node(f"{scope}/weight", "DequantizeLinear", name, scale, axis=0), bias

    def _activate(
        self, scope: str, x: Features, activation: Activation = "linear", keeps_rms: bool = False
    ) -> Features:
        graph, name, quantiser = self.graph, x.name, x.quantiser
        if activation == "leaky":
            name = graph.node(scope, "LeakyRelu", name, alpha=0.1)
        if self._quantised:
            unsigned = activation in ("relu", "relu6")
            step = _QUANTISED_RANGE_IN_RMS * x.rms / (255 if unsigned else 127)
            zero_point = graph.constant(0 if unsigned else 128, TensorProto.UINT8)
            quantiser = (graph.constant(step, self.dtype), zero_point)
        elif activation == "relu":
            name = graph.node(scope, "Relu", name)
        elif activation == "relu6":
            limits = (graph.constant(limit, self.dtype) for limit in (0.0, 6.0))
            name = graph.node(scope, "Clip", name, *limits)
        rms = x.rms * (1 if activation == "linear" or keeps_rms else _RECTIFIED_RMS)
        return self._quantise(scope, replace(x, name=name, rms=rms, quantiser=quantiser))

    def _quantise(self, scope: str, x: Features) -> Features:
        if not x.quantiser:
            return x
        levels = self.graph.node(scope, "QuantizeLinear", x.name, *x.quantiser)
        return replace(x, name=self.graph.node(scope, "DequantizeLinear", levels, *x.quantiser))
