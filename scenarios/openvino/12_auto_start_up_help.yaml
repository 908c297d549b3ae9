title: AUTO starts on the CPU, and no longer keeps dynamic models there
description: >-
  The CPU serves requests while the GPU compiles, unless the GPU's blob is cached. Before 2024.2 a
  dynamic model never left the CPU.
source: [https://github.com/openvinotoolkit/openvino/pull/23974, https://github.com/openvinotoolkit/openvino/pull/24618]

models:
  - {name: static, path: "zoo:resnet50"}
  - {name: dynamic, path: "zoo:resnet50", shape: 1..2x3x224x224}
workload: {device: auto, requests: 300}
targets:
  - {name: cold, platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}
  - {name: cached, platform: mtl-gpu, driver: latest, openvino: 2024.2, workload: {start: cached}}
  - {name: gpu alone, platform: mtl-gpu, driver: latest, openvino: 2024.2, workload: {device: target}}

expect:
  - {target: cold, model: static, workload: {served_by_cpu: 1..299}}
  - {target: cold, model: dynamic, openvino: 2024.1, workload: {served_by_cpu: 300}}
  - {target: cold, model: dynamic, openvino: 2024.2, workload: {served_by_cpu: 1..299}}
  - {target: cached, workload: {served_by_cpu: 0, cache_hits: 1}}
  - {target: cold, openvino: 2024.2, relative_to: {target: gpu alone}, workload: {first_result_s: < 0.5}}
