title: Dynamic shapes cost the host less time
description: The host no longer copies and compares layouts for every primitive.
source: https://github.com/openvinotoolkit/openvino/pull/24253

models:
  - {name: static, path: "zoo:mobilenet_v2:size=32"}
  - {name: dynamic, path: "zoo:mobilenet_v2:size=32", shape: 1..2x3x32x32}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {model: dynamic, openvino: 2024.2, relative_to: {openvino: 2024.1}, latency_ms: 0.5..0.98}
  - {model: static, openvino: 2024.2, relative_to: {openvino: 2024.1}, latency_ms: 0.99..1.01}
