title: A MatMul with run-time weights needs a newer driver than Meteor Lake shipped with
description: The sizes are reported; fp16 and run-time weights are how that library builds the graph.
source: https://github.com/intel/intel-npu-acceleration-library/issues/8

model:
  inputs: {x: f16 32x128, weights: f16 128x128}
  operators:
    - {op: Transpose, name: transposed, inputs: weights}
    - {op: MatMul, inputs: [x, transposed]}
targets: {platform: mtl-npu, driver: [31.0.100.1477, 31.0.100.2016]}

expect:
  - {driver: 1477, verdict: rejected}
  - {driver: 2016, verdict: compiles}
