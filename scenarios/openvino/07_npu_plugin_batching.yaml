title: The NPU plugin runs a batch as concurrent single samples
description: >-
  The model is compiled for one sample, which is quicker to compile. It takes OpenVINO 2024.2 and a
  driver with graph extension 1.6.
source: https://github.com/openvinotoolkit/openvino/pull/23915

model: zoo:squeezenet
workload: {batch: 4, requests: 4}
targets:
  - {name: default, platform: mtl-npu, driver: 3053, openvino: [2024.1, 2024.2]}
  - name: in the compiler
    platform: mtl-npu
    driver: 3053
    openvino: 2024.2
    options: {config: {NPU_BATCH_MODE: COMPILER}}
  - name: old driver
    platform: mtl-npu
    driver: 2196
    openvino: 2024.2
    options: {config: {NPU_BATCH_MODE: PLUGIN}}

expect:
  - target: default
    openvino: 2024.2
    relative_to: {target: default, openvino: 2024.1}
    workload: {load_s: < 0.95}
  - target: in the compiler
    relative_to: {target: default, openvino: 2024.1}
    workload: {load_s: 0.99..1.01}
  - target: old driver
    workload: {served: 0, error: Batching on plugin is not supported with this driver version}
