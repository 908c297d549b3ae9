title: NPU_BACKEND_COMPILATION_PARAMS becomes a property that can be read back
source: https://github.com/openvinotoolkit/openvino/pull/24136

model: zoo:squeezenet:size=32
targets: {platform: mtl-npu, driver: 2540, openvino: [2024.1, 2024.2]}
options:
  config: {NPU_BACKEND_COMPILATION_PARAMS: enable-partial-workload-management=false}

expect:
  - openvino: 2024.1
    properties: {NPU_BACKEND_COMPILATION_PARAMS: unsupported}
  - openvino: 2024.2
    properties: {NPU_BACKEND_COMPILATION_PARAMS: enable-partial-workload-management=false}
