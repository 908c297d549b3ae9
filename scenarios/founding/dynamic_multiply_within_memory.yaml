title: A conformance test of a dynamic Multiply stays within memory
description: >-
  OpenVINO's suite chose the shape [127,512,127,127,64], 268 GB for one tensor, and died with
  std::bad_alloc. Here that shape is only counted, and the tests run at shapes that fit a budget.
source: https://github.com/openvinotoolkit/openvino/issues/22753

model:
  inputs:
    a: f32 1..127,1..512,1..127,1..127,1..64
    b: f32 1..127,1..512,1..127,1..127,1..64
  operators:
    - {op: Mul, inputs: [a, b]}

targets:
  - {platform: template, openvino: latest}

expect:
  - conformance: {passed: 4, failed: 0, crashed: 0, unbudgeted_tensor_gb: 268..269, budgeted_gb: 0.05..0.14}
