title: A convolution stays planar when a large reorder would follow it
description: >-
  Stable Diffusion's group norm is a Reshape and an MVN, which need planar data. In the UNet, at
  batch 2, a blocked convolution ahead of it paid for a reorder. The rule spares padded ones.
source: [https://github.com/openvinotoolkit/openvino/pull/23647, https://github.com/openvinotoolkit/openvino/pull/23988]

model:
  inputs: {x: f16 2x320x64x64}
  weights: {w1: f16 320x320x1x1, w2: f16 320x320x3x3, gain: f16 32 = 1, bias: f16 32 = 0}
  operators:
    - {op: Conv, name: conv1, inputs: [x, w1]}
    - {op: Reshape, name: groups, inputs: [conv1, [2, 32, -1]]}
    - {op: InstanceNormalization, name: norm, inputs: [groups, gain, bias]}
    - {op: Reshape, name: channels, inputs: [norm, [2, 320, 64, 64]]}
    - {op: Conv, name: conv2, inputs: [channels, w2], attributes: {pads: [1, 1, 1, 1]}}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {openvino: 2024.1, layer: {name: conv1, format: fs_b_yx_fsv32}}
  - {openvino: 2024.2, layer: {name: conv1, format: bfyx}}
  - {openvino: 2024.2, relative_to: {openvino: 2024.1}, details: {reorders: < 1}}
