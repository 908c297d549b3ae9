title: The CPU blocks int8 products of two activations for its cache, as it did fp32 ones
description: >-
  Unblocked, a right operand that is larger than a core's cache is read from memory again for each
  block of rows.
source: [https://github.com/openvinotoolkit/openvino/pull/18302, https://github.com/openvinotoolkit/openvino/pull/23292]

models:
  - name: fp32
    inputs: &activations {query: f32 1x1x4096x1024, key: f32 1x1x1024x4096}
    operators: {op: MatMul, inputs: [query, key]}
  - name: int8
    inputs: *activations
    weights: {zero: i8 = 0}
    operators:
      - {op: QuantizeLinear, name: query_levels, inputs: [query, 0.05, zero]}
      - {op: DequantizeLinear, name: left, inputs: [query_levels, 0.05, zero]}
      - {op: QuantizeLinear, name: key_levels, inputs: [key, 0.05, zero]}
      - {op: DequantizeLinear, name: right, inputs: [key_levels, 0.05, zero]}
      - {op: MatMul, inputs: [left, right]}
targets: {platform: cpu, openvino: [2024.0, 2024.2]}

expect:
  - {model: int8, openvino: 2024.2, relative_to: {openvino: 2024.0}, latency_ms: < 0.95}
  - {model: fp32, openvino: 2024.2, relative_to: {openvino: 2024.0}, latency_ms: 0.99..1.01}
