title: SqueezeNet runs on test data in the ONNX model zoo's layout
description: >-
  A performance test refused the usual name input_0.pb, then died in protobuf without naming a file.
  Here the layout works and a truncated tensor is named. The input is seeded noise, and the expected
  output is ONNX Runtime's for the built-in model.
source: https://github.com/microsoft/onnxruntime/issues/2968

model: zoo:squeezenet:size=32,classes=10

targets:
  - {platform: [mtl-npu, lnl-npu, lnl-gpu], driver: latest, compiler: auto}

expect:
  - {verdict: compiles, test_data: {folder: squeezenet, passed: 1, failed: 0}}
  - test_data: {folder: squeezenet_truncated, error: "input_0.pb: it is truncated"}
