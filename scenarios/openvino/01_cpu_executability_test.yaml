title: The CPU stops testing each node twice
description: OpenVINO 2024.1 asked twice an inference whether each node can run. Small layers feel it.
source: [https://github.com/openvinotoolkit/openvino/pull/23849, https://github.com/openvinotoolkit/openvino/pull/24037]

model: zoo:mobilenet_v2:size=64
targets: {platform: cpu, openvino: [2024.0, 2024.1, 2024.2]}

expect:
  - {openvino: 2024.1, relative_to: {openvino: 2024.0}, latency_ms: 1.02..1.2}
  - {openvino: 2024.2, relative_to: {openvino: 2024.0}, latency_ms: 0.99..1.01}
