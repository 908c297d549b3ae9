title: A matrix product is slow when it shares an OpenCL program, until OpenVINO or the driver is updated
description: >-
  OpenVINO 2024.2 builds that kernel alone. Windows driver 32.0.101.5989 mends the fault, and
  OpenVINO 2026.2 stops isolating the kernel there. The sources give no figure for the loss.
source:
  - https://github.com/openvinotoolkit/openvino/pull/24499
  - https://github.com/openvinotoolkit/openvino/pull/34972

model:
  inputs: {query: f16 1x16x1024x128, key: f16 1x16x128x1024}
  operators:
    - {op: MatMul, inputs: [query, key]}
    - Softmax
targets: {platform: mtl-gpu, driver: [32.0.101.5972, 32.0.101.5989], openvino: [2024.1, 2024.2, 2026.2]}

expect:
  - {driver: 5972, openvino: 2024.2, relative_to: {openvino: 2024.1}, device_ms: < 0.9, kernel_batches: "> 1"}
  - {driver: 5989, openvino: 2024.1, relative_to: {driver: 5972}, device_ms: < 0.9}
  - {driver: 5989, openvino: 2026.2, relative_to: {driver: 5972}, kernel_batches: < 1}
