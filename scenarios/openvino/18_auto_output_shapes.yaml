title: AUTO's first requests survive an output that the GPU sizes at its upper bound
description: >-
  The GPU makes the result of a non-maximum suppression static. The CPU, which serves while the GPU
  compiles, used to refuse that tensor.
source: https://github.com/openvinotoolkit/openvino/pull/23827

model:
  inputs: {boxes: f32 1x1000x4, scores: f32 1x10x1000}
  operators:
    - {op: NonMaxSuppression, inputs: [boxes, scores, [20], [0.5], [0.25]]}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.0, 2024.2]}
workload: {device: auto, requests: 5}

expect:
  - {openvino: 2024.0, workload: {served: 0, error: refuses the output tensor}}
  - {openvino: 2024.2, workload: {served: 5, served_by_cpu: 5}}
