title: Small models are slow on a B580 until its Linux driver submits work directly
source: https://github.com/intel/compute-runtime/issues/783

model: zoo:squeezenet:size=64
targets: {platform: b580, driver: [24.45.31740.9, 24.52.32224.3], openvino: 2024.6}

expect:
  - {driver: 24.52.32224.3, relative_to: {driver: 24.45.31740.9}, latency_ms: < 0.9}
