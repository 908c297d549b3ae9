title: Conversion fails on a Pad whose pads are an input
description: >-
  convert_model throws until OpenVINO 2025.4, while read_model works all along. An NPU refuses the
  model either way, because the output has no upper bounds.
source: https://github.com/openvinotoolkit/openvino/issues/21177

model:
  inputs: {x: f32 1x3x4x5, pads: i64 8}
  operators:
    - {op: Pad, name: pad, inputs: [x, pads]}

targets:
  - {platform: cpu, openvino: 2023.1.., load: [convert_model, read_model]}
  - {platform: lnl-npu, driver: latest, openvino: 2026.5, compiler: bundled}

expect:
  - load: convert_model
    openvino: 2023.1..2025.3
    verdict: rejected
    diagnostic: {stage: convert, message: Cannot get length of dynamic dimension, node: pad}
  - {load: convert_model, openvino: 2025.4.., verdict: compiles}
  - {load: read_model, platform: cpu, verdict: compiles}
  - {platform: lnl-npu, verdict: rejected, diagnostic: upper bound}
