title: A newer OpenVINO writes a MaxPool version that the driver does not know
description: >-
  This is ResNet-50's first pool. The report does not give the number of the driver that fixed it;
  1.10.0 was the newest when it was confirmed.
source:
  - https://github.com/intel/linux-npu-driver/issues/44
  - https://github.com/openvinotoolkit/openvino_notebooks/issues/2167

model: max_pool_14.xml
targets:
  - {platform: mtl-npu, driver: 1.6.0, openvino: 2024.3}
  - {platform: mtl-npu, driver: 1.10, openvino: 2024.5}

expect:
  - {driver: 1.6.0, verdict: rejected, diagnostic: with type MaxPool}
  - {driver: 1.10, verdict: compiles}
