"""Image classifiers and a detector."""

from dataclasses import replace
from typing import Annotated, Literal

from onnx import TensorProto

from xpusim.zoo.builder import BuiltIn
from xpusim.zoo.convnet import ConvNet, Features, Precision
from xpusim.zoo.parameters import Batch, Classes, ImageSize, Seed

# A residual branch is weak beside its shortcut, as in a trained network.
_BRANCH_RMS = 0.3


def resnet50(
    size: ImageSize = 224,
    batch: Batch = 1,
    classes: Classes = 1000,
    precision: Precision = "fp32",
    seed: Seed = 0,
) -> BuiltIn:
    """ResNet-50 v1.5, an image classifier."""
    net = ConvNet("resnet50", precision, batch, seed)
    x = net.conv("/conv1", net.image(size), 64, 7, stride=2)
    x = net.max_pool("/maxpool", x, 3, pad=1)
    for stage, (width, blocks) in enumerate([(64, 3), (128, 4), (256, 6), (512, 3)], start=1):
        for block in range(blocks):
            scope = f"/layer{stage}.{block}"
            stride = 2 if stage > 1 and block == 0 else 1
            y = net.conv(f"{scope}/conv1", x, width)
            y = net.conv(f"{scope}/conv2", y, width, 3, stride=stride)
            y = net.conv(f"{scope}/conv3", y, 4 * width, activation="linear", rms=_BRANCH_RMS)
            if block == 0:
                x = net.conv(
                    f"{scope}/downsample", x, 4 * width, stride=stride, activation="linear"
                )
            x = net.add(scope, y, x, "relu")
    return net.classifier(x, classes)


def mobilenet_v2(
    size: ImageSize = 224,
    batch: Batch = 1,
    classes: Classes = 1000,
    precision: Precision = "fp32",
    seed: Seed = 0,
) -> BuiltIn:
    """MobileNetV2, an image classifier with depthwise convolutions."""
    net = ConvNet("mobilenet_v2", precision, batch, seed)
    x = net.conv("/stem", net.image(size), 32, 3, stride=2, activation="relu6")
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for stage, (channels, blocks, stride) in enumerate(stages, start=1):
        for block in range(blocks):
            scope = f"/stage{stage}.{block}"
            y = x
            if stage > 1:
                y = net.conv(f"{scope}/expand", x, 6 * x.channels, activation="relu6")
            y = net.conv(
                f"{scope}/depthwise",
                y,
                y.channels,
                3,
                stride=1 if block else stride,
                groups=y.channels,
                activation="relu6",
            )
            rms = _BRANCH_RMS if block else 1.0
            y = net.conv(f"{scope}/project", y, channels, activation="linear", rms=rms)
            x = net.add(scope, x, y, "linear") if block else y
    return net.classifier(net.conv("/head", x, 1280, activation="relu6"), classes)


def squeezenet(
    size: ImageSize = 224,
    batch: Batch = 1,
    classes: Classes = 1000,
    precision: Precision = "fp32",
    seed: Seed = 0,
) -> BuiltIn:
    """SqueezeNet 1.1, a small image classifier."""
    net = ConvNet("squeezenet", precision, batch, seed)
    x = net.conv("/conv1", net.image(size), 64, 3, stride=2, pad=0)
    for fire, width in enumerate([16, 16, 32, 32, 48, 48, 64, 64], start=2):
        scope = f"/fire{fire}"
        if fire in (2, 4, 6):
            x = net.max_pool(scope, x, 3)
        x = net.conv(f"{scope}/squeeze", x, width)
        x = net.concat(
            scope,
            net.conv(f"{scope}/expand1x1", x, 4 * width),
            net.conv(f"{scope}/expand3x3", x, 4 * width, 3),
        )
    net.global_pool(net.conv("/conv10", x, classes), output="logits")
    return net.finish(logits=[classes])


def yolov4_tiny(
    size: Annotated[int, range(32, 8193, 32)] = 416,
    batch: Batch = 1,
    classes: Classes = 9,
    upsample: Literal["expand", "resize"] = "expand",
    precision: Literal["fp32", "fp16"] = "fp32",
    seed: Seed = 0,
) -> BuiltIn:
    """YOLOv4-tiny, a detector. Darknet ports upsample with a rank-6 Expand, others with Resize."""
    net = ConvNet("yolov4_tiny", precision, batch, seed)
    x = net.conv("/stem1", net.image(size), 32, 3, stride=2, activation="leaky")
    x = net.conv("/stem2", x, 64, 3, stride=2, activation="leaky")
    for stage in (1, 2, 3):
        x, route = _cross_stage_block(net, f"/csp{stage}", x)
    x = net.conv("/neck1", x, 512, 3, activation="leaky")
    x = net.conv("/neck2", x, 256, activation="leaky")
    lateral = net.conv("/lateral", x, 128, activation="leaky")
    merged = net.concat("", _upsample(net, lateral, upsample), route)
    outputs = {}
    for name, features, width in [("coarse", x, 512), ("fine", merged, 256)]:
        y = net.conv(f"/{name}1", features, width, 3, activation="leaky")
        y = net.conv(f"/{name}2", y, 3 * (classes + 5), output=name)
        outputs[name] = [y.channels, y.size, y.size]
    return net.finish(**outputs)


def _cross_stage_block(net: ConvNet, scope: str, x: Features) -> tuple[Features, Features]:
    width, graph = x.channels, net.graph
    whole = net.conv(f"{scope}/a", x, width, 3, activation="leaky")
    bounds = (graph.constant([value]) for value in (width // 2, width, 1, 1))
    half = replace(whole, name=graph.node(scope, "Slice", whole.name, *bounds), channels=width // 2)
    first = net.conv(f"{scope}/b", half, width // 2, 3, activation="leaky")
    second = net.conv(f"{scope}/c", first, width // 2, 3, activation="leaky")
    route = net.conv(f"{scope}/d", net.concat(scope, second, first), width, activation="leaky")
    return net.max_pool(scope, net.concat(scope, whole, route), 2), route


def _upsample(net: ConvNet, x: Features, form: str) -> Features:
    graph, channels, size = net.graph, x.channels, x.size
    if form == "resize":
        name = graph.node(
            "",
            "Resize",
            x.name,
            "",
            graph.constant([1, 1, 2, 2], TensorProto.FLOAT),
            mode="nearest",
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )
    else:
        name = graph.node("", "Reshape", x.name, graph.constant([0, channels, size, 1, size, 1]))
        name = graph.node("", "Expand", name, graph.constant([1, channels, size, 2, size, 2]))
        name = graph.node("", "Reshape", name, graph.constant([0, channels, 2 * size, 2 * size]))
    return replace(x, name=name, size=2 * size)
