title: A dynamic model builds 4 kernels to an OpenCL program instead of 8
source: https://github.com/openvinotoolkit/openvino/pull/24190

models:
  - {name: static, path: "zoo:squeezenet"}
  - {name: dynamic, path: "zoo:squeezenet", shape: 1..4x3x224x224}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {openvino: 2024.1, details: {kernels_per_batch: 8}}
  - {openvino: 2024.2, model: static, details: {kernels_per_batch: 8}}
  - {openvino: 2024.2, model: dynamic, details: {kernels_per_batch: 4}}
  - {openvino: 2024.2, model: static, relative_to: {openvino: 2024.1}, kernel_batches: 1}
  - {openvino: 2024.2, model: dynamic, relative_to: {openvino: 2024.1}, kernel_batches: 1.5..2}
