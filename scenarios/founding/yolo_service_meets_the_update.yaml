title: A driver update takes a running YOLOv4-tiny service down, cache and all
description: >-
  A cached blob belongs to one driver, so after an update the model is compiled again. On driver
  2408 that fails; going straight to 4082 costs only the compilation.
source: https://github.com/openvinotoolkit/openvino/issues/27733

model: zoo:yolov4_tiny
workload: {requests: 40, concurrency: 2, start: cached}

targets:
  - &before {name: no update, platform: mtl-npu, driver: 2381, openvino: 2024.5}
  - <<: *before
    name: to 2408
    workload: {update: {after: 10, driver: 2408}}
  - <<: *before
    name: to 4082
    workload: {update: {after: 10, driver: 4082}}

expect:
  - target: no update
    workload: {served: 40, cache_hits: 1, compilations: 0}
  - target: to 2408
    workload: {served: 10, failed: 30, error: ConvertShapeTo4D}
  - target: to 4082
    workload: {served: 40, cache_hits: 1, compilations: 1}
  - target: to 4082
    relative_to: {target: no update}
    workload: {load_s: 5..}
