title: int4 weights are packed along K, so a narrow product can use twice the threads
description: With 128 vector engines, narrow means fewer than 4096 outputs.
source: https://github.com/openvinotoolkit/openvino/pull/24040

x-product: &product
  saved_as: ir  # These releases cannot read int4 from ONNX.
  inputs: {x: f16 1x1x4096}
  operators:
    - {op: DequantizeLinear, name: matrix, inputs: [packed, scale]}
    - {op: MatMul, inputs: [x, matrix]}

models:
  - {<<: *product, name: narrow, weights: {packed: i4 4096x1024, scale: f16 1024 = 0.01}}
  - {<<: *product, name: wide, weights: {packed: i4 4096x11008, scale: f16 11008 = 0.01}}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {openvino: 2024.1, layer: {op: MatMul, weights_layout: os_iyx_osv32, tile_ofm: 2}}
  - {openvino: 2024.2, model: narrow, layer: {op: MatMul, weights_layout: os_is_yx_osv32_isv2, tile_ofm: 1}}
  - {openvino: 2024.2, model: wide, layer: {op: MatMul, weights_layout: os_is_yx_osv32_isv2, tile_ofm: 2}}
  - {openvino: 2024.2, model: narrow, relative_to: {openvino: 2024.1}, device_ms: < 0.95}
