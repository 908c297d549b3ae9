title: A padded dynamic convolution reaches the matrix engines
description: It used to be planar, which kept it off oneDNN. A GPU without XMX has nothing to gain.
source: https://github.com/openvinotoolkit/openvino/pull/24082

model:
  inputs: {x: f16 1x128x32..128x32..128}
  weights: {kernel: f16 128x128x3x3}
  operators:
    - {op: Conv, name: conv, inputs: [x, kernel], attributes: {pads: [1, 1, 1, 1]}}
targets: {platform: [a770, mtl-gpu], driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {platform: a770, openvino: 2024.1, layer: {name: conv, format: bfyx}, details: {onednn_layers: 0}}
  - {platform: a770, openvino: 2024.2, layer: {name: conv, format: b_fs_yx_fsv16}, details: {onednn_layers: 1}}
  - {platform: a770, openvino: 2024.2, relative_to: {openvino: 2024.1}, latency_ms: < 0.9}
  - {platform: mtl-gpu, layer: {name: conv, format: bfyx}}
