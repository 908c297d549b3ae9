title: The NPU gains the property DEVICE_PCI_INFO
description: >-
  Old drivers do not give their PCI address. The plugin then puts the product's id, 0x7D1D on
  Meteor Lake, where the device's number on the bus belongs.
source: https://github.com/openvinotoolkit/openvino/pull/24111

model: zoo:squeezenet:size=32
targets: {platform: mtl-npu, driver: [2381, 2540, 1.2.0, 1.5.0], openvino: [2024.1, 2024.2]}

expect:
  - openvino: 2024.1
    properties: {DEVICE_PCI_INFO: unsupported}
  - openvino: 2024.2
    driver: [2381, 1.2.0]
    properties: {DEVICE_PCI_INFO.device: 32029}
  - openvino: 2024.2
    driver: [2540, 1.5.0]
    properties: {DEVICE_PCI_INFO.device: 11}
