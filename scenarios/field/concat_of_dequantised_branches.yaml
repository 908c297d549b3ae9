title: On Panther Lake, half of a Concat of dequantised branches comes out as zeros
description: Dequantising once, after the Concat, avoids it.
source: [https://github.com/openvinotoolkit/openvino/issues/37438, https://github.com/openvinotoolkit/npu_compiler/issues/335]

x-tensors: &tensors
  inputs: {x: f32 1x1x2x2}
  weights: {first: f32 8x1x1x1, second: f32 8x1x1x1, scale: f32 = 0.03125, zero: u8 = 0}

models:
  - <<: *tensors
    name: reported
    operators:
      - &a {op: Conv, name: a, inputs: [x, first]}
      - &b {op: Conv, name: b, inputs: [x, second]}
      - &a_levels {op: QuantizeLinear, name: a_levels, inputs: [a, scale, zero]}
      - &b_levels {op: QuantizeLinear, name: b_levels, inputs: [b, scale, zero]}
      - {op: DequantizeLinear, name: left, inputs: [a_levels, scale, zero]}
      - {op: DequantizeLinear, name: right, inputs: [b_levels, scale, zero]}
      - {op: Concat, name: joined, inputs: [left, right], attributes: {axis: 1}}
  - <<: *tensors
    name: workaround
    operators:
      - *a
      - *b
      - *a_levels
      - *b_levels
      - {op: Concat, name: joined, inputs: [a_levels, b_levels], attributes: {axis: 1}}
      - {op: DequantizeLinear, inputs: [joined, scale, zero]}

targets:
  - {platform: ptl-npu, driver: [4621, 4841], openvino: 2026.3}
  - {platform: ptl-npu, driver: 4841, openvino: 2026.2}

expect:
  - {model: reported, verdict: wrong_results}
  - {model: workaround, verdict: compiles}
