title: Grouped-query attention reads its shared heads without copying them
description: >-
  The fusion of Unsqueeze, Broadcast and Reshape into the matrix product needed a constant target
  shape, which a growing KV cache does not have.
source: https://github.com/openvinotoolkit/openvino/pull/24157

model:
  inputs: {query: f16 1x32x1x128, cache: f16 1x8x1..4096x128}
  operators:
    - {op: Shape, name: length, inputs: cache, attributes: {start: 2, end: 3}}
    - {op: Concat, name: shape, inputs: [[1, 8, 4], length, [128]], attributes: {axis: 0}}
    - {op: Unsqueeze, name: heads, inputs: [cache, [2]]}
    - {op: Expand, name: copies, inputs: [heads, shape]}
    - {op: Reshape, inputs: [copies, [1, 32, -1, 128]]}
    - {op: Transpose, name: keys, attributes: {perm: [0, 1, 3, 2]}}
    - {op: MatMul, inputs: [query, keys]}
targets: {platform: mtl-gpu, driver: latest, openvino: [2024.1, 2024.2]}

expect:
  - {openvino: 2024.2, layer: {name: copies, engine: none}}
  - {openvino: 2024.2, relative_to: {openvino: 2024.1}, latency_ms: < 0.6}
