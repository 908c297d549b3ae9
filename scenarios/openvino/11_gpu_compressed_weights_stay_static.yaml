title: Compressed weights no longer send a static model down the dynamic path
description: >-
  On that path a layer that feeds a Reshape must be planar, which keeps a convolution off an A770's
  matrix engines. One compressed matrix product anywhere in the model was enough.
source: https://github.com/openvinotoolkit/openvino/pull/24235

model:
  inputs: {x: f16 2x320x64x64}
  weights: {kernel: f16 320x320x3x3, packed: i8 320x320, scale: f16 320 = 0.001}
  operators:
    - {op: Conv, name: conv, inputs: [x, kernel], attributes: {pads: [1, 1, 1, 1]}}
    - {op: Reshape, inputs: [conv, [2, 320, -1]]}
    - {op: Transpose, name: tokens, attributes: {perm: [0, 2, 1]}}
    - {op: Cast, name: levels, inputs: [packed], attributes: {to: 10}}  # To fp16.
    - {op: Mul, name: matrix, inputs: [levels, scale]}
    - {op: MatMul, inputs: [tokens, matrix]}
targets: {platform: a770, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {openvino: 2024.1, details: {shape_path: dynamic}, layer: {name: conv, format: bfyx}}
  - {openvino: 2024.2, details: {shape_path: static}}
  - {openvino: 2024.2, relative_to: {openvino: 2024.1}, latency_ms: < 0.7}
