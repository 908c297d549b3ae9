title: DepthToSpace after a wide convolution fails to compile on Lunar Lake
description: >-
  The report gives the operator, its mode and its shapes; the convolution's input is reconstructed.
  One more row, or a few channels fewer, compiles. So does a later compiler.
source: https://github.com/openvinotoolkit/openvino/issues/29029

x-case: &case
  inputs: {x: f32 1x4x23x40}
  weights: {kernel: f32 1024x4x1x1}
  operators:
    - {op: Conv, inputs: [x, kernel]}
    - {op: DepthToSpace, name: shuffle, attributes: {blocksize: 2, mode: DCR}}

models:
  - {<<: *case, name: 1024x23}
  - {<<: *case, name: 400x23, weights: {kernel: f32 400x4x1x1}}
  - {<<: *case, name: 1024x5, inputs: {x: f32 1x4x5x40}}
  - {<<: *case, name: 396x23, weights: {kernel: f32 396x4x1x1}}
  - {<<: *case, name: 1024x24, inputs: {x: f32 1x4x24x40}}

targets:
  - {platform: lnl-npu, driver: 3714, openvino: 2025.0}
  - {platform: lnl-npu, driver: latest, openvino: 2026.5, compiler: bundled}

expect:
  - model: [1024x23, 400x23, 1024x5]
    driver: 3714
    verdict: rejected
    diagnostic: {message: Cannot get per cluster memory shapes, node: shuffle}
  - {model: [396x23, 1024x24], driver: 3714, verdict: compiles}
  - {compiler: bundled, verdict: compiles}
