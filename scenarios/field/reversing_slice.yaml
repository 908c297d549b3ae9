title: A Slice that reverses an axis crashes the compiler, on Linux driver 1.16 and in OpenVINO 2026.5
description: >-
  The report gives the Slice and the size 22. The compiler turns a full reversal into a
  ReverseSequence with one length for a batch of 22.
source: https://github.com/openvinotoolkit/openvino/issues/30683

model:
  inputs: {x: f32 22x72}
  operators:
    - {op: Relu, name: relu}
    - {op: Slice, name: flip, inputs: [relu, [-1], [-9223372036854775807], [1], [-1]]}
targets:
  - {platform: mtl-npu, driver: 1.16, openvino: 2025.1}
  - {platform: mtl-npu, driver: latest, openvino: 2026.5, compiler: bundled}

expect:
  - driver: 1.16
    verdict: crashes
    diagnostic:
      message: Sequence lengths input size 1 is not equal to batch axis dimension of data input 22
      node: flip
  - {compiler: bundled, verdict: crashes, basis: recorded}
