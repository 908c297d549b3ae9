title: OpenVINO 2026.4 and an early Panther Lake driver end the process, whatever the model
source: https://github.com/openvinotoolkit/openvino/pull/38182

model: zoo:squeezenet:size=32
targets: {platform: ptl-npu, driver: [4512, 5540], openvino: 2026.4}

expect:
  - {driver: 4512, verdict: crashes, diagnostic: {stage: load}}
  - {driver: 5540, verdict: compiles}
