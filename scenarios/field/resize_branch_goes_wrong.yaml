title: A model that was right on driver 3717 is silently wrong on 4724
description: This is the reported model's side branch, with one layer for each stack of convolutions.
source: https://github.com/openvinotoolkit/openvino/issues/36852

model:
  inputs: {x: f32 1x1x256x256}
  weights: {small: f32 256x1x3x3, large: f32 256x1x7x7, head: f32 256x1}
  operators:
    - {op: Div, name: scaled, inputs: [x, 255]}
    - op: Resize
      name: shrunk
      inputs: [scaled, null, [1, 1, 0.25, 0.25]]
      attributes: {mode: linear, coordinate_transformation_mode: align_corners}
    - {op: Conv, name: fine, inputs: [shrunk, small], attributes: {pads: [1, 1, 1, 1]}}
    - {op: Conv, name: coarse, inputs: [shrunk, large], attributes: {pads: [3, 3, 3, 3]}}
    - {op: Add, inputs: [fine, coarse]}
    - GlobalAveragePool
    - {op: Flatten, name: features}
    - {op: MatMul, inputs: [features, head]}
targets: {platform: mtl-npu, driver: [3717, 4724], openvino: 2026.1, compiler: driver}

expect:
  - {driver: 3717, verdict: compiles}
  - {driver: 4724, verdict: wrong_results}
