title: An LSTM whose weights are inputs is rejected by driver 2408
source: https://github.com/openvinotoolkit/openvino/issues/24969

model:
  inputs:
    x: f32 1x300x512
    w: f32 2x1024x512
    r: f32 2x1024x256
    bias: f32 2x2048
    lengths: i32 1
    hidden: f32 2x1x256
    cell: f32 2x1x256
  operators:
    - {op: Transpose, name: steps, attributes: {perm: [1, 0, 2]}}
    - op: LSTM
      inputs: [steps, w, r, bias, lengths, hidden, cell]
      attributes: {direction: bidirectional, hidden_size: 256}
      outputs: [y, last_hidden, last_cell]
targets: {platform: mtl-npu, driver: 2408, openvino: 2024.1}

expect:
  - {verdict: rejected}
