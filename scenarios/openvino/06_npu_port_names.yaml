title: An NPU model's outputs keep the names that the model gave them
description: Ports were taken after compilation, so the compiler's own names could leak out.
source: https://github.com/openvinotoolkit/openvino/pull/24124

model:
  inputs: {x: f32 1x16x8x8}
  operators:
    - {op: Split, attributes: {axis: 1, num_outputs: 2}, outputs: [left, right]}
targets: {platform: mtl-npu, driver: 2540, openvino: [2024.1, 2024.2]}
workload: {requests: 1}

expect:
  - {openvino: 2024.1, workload: {output_names: "left, right.0, right, right.1"}}
  - {openvino: 2024.2, workload: {output_names: "left, right"}}
