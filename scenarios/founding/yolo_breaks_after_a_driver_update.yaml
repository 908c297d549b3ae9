title: YOLOv4-tiny stops compiling after a driver update
description: >-
  The report names no operator. From the compiler's source, the likely cause is the rank-6 Expand
  with which Darknet ports upsample. A nearest Resize computes the same and compiles everywhere.
source: https://github.com/openvinotoolkit/openvino/issues/27733

models:
  - {name: expand, path: "zoo:yolov4_tiny"}
  - {name: expand as IR, path: "zoo:yolov4_tiny", saved_as: ir}
  - {name: resize, path: "zoo:yolov4_tiny:upsample=resize"}

targets:
  - platform: mtl-npu
    driver: [1688, 2016, 2196, 2267, 2381, 2408, 4082]
    openvino: 2024.5
  - platform: lnl-npu
    driver: [3053, 4082]
    openvino: 2024.5

x-failing: &failing [expand, expand as IR]

expect:
  - {model: *failing, driver: 1688..2381, verdict: compiles}
  - model: *failing
    driver: [2408, 3053]
    verdict: rejected
    basis: reported
    diagnostic:
      message: The dims from range [0, origRank - TARGET_TENSOR_DIM] are not equal to 1
      pass: ConvertShapeTo4D
      node: /Expand
  - {model: *failing, driver: 4082, verdict: compiles}
  - {model: resize, verdict: compiles}
