# Forms of ONNX operators that a release of OpenVINO refuses, though it reads the operator.

- name: onnx_loss_ignore_index
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader fails on a NegativeLogLikelihoodLoss with an ignore_index.
  remedy: Upgrade to OpenVINO 2026.5, or export a SoftmaxCrossEntropyLoss.
  params: {op: NegativeLogLikelihoodLoss, attribute: ignore_index}
  failure: {outcome: rejected, stage: read, message: get_attribute is not implemented for this FrontEnd class}
  spans:
    - {openvino: 2026.0..2026.4, basis: recorded, source: &wheels "OpenVINO's released wheels"}

- name: onnx_grid_sample_mode
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader knows the modes of GridSample only by their names before opset 20.
  remedy: Upgrade to OpenVINO 2026.3, or export with opset 19.
  params: {op: GridSample, attribute: mode, values: [linear, cubic]}
  failure:
    outcome: rejected
    stage: read
    message: '"{value}" is not a member of enum op::v9::GridSample::InterpolationMode'
  spans:
    - {openvino: 2024.5..2026.2, basis: recorded, source: *wheels}
    - {openvino: ..2024.4, basis: inferred, source: *wheels}

- name: onnx_batch_norm_training
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no BatchNormalization in training mode.
  remedy: Export the model in evaluation mode, or upgrade to OpenVINO 2026.4.
  params: {op: BatchNormalization, attribute: training_mode, values: [1]}
  failure: {outcome: rejected, stage: read, message: Training mode of BatchNormalization is not supported.}
  spans:
    - {openvino: 2024.5..2026.3, basis: recorded, source: *wheels}
    - {openvino: ..2024.4, basis: inferred, source: *wheels}

- name: onnx_layer_norm_statistics
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no LayerNormalization that also gives its mean or deviation.
  remedy: Drop those outputs from the node, or upgrade to OpenVINO 2026.3.
  params: {op: LayerNormalization}
  failure:
    outcome: rejected
    stage: read
    message: >-
      LayerNormalization expects 1 output tensor to be used in a model, other configurations are used for
      training and are not supported. Got: {count} outputs.
  spans:
    - {openvino: 2024.5..2026.2, basis: recorded, source: *wheels}
    - {openvino: ..2024.4, basis: inferred, source: *wheels}

- name: onnx_group_norm_by_channel
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no GroupNormalization of opset 21 with a scale for each channel.
  remedy: Export with opset 17, in which the operator is written out, or upgrade to OpenVINO 2026.2.
  failure: {outcome: rejected, stage: read, message: 'Requested output shape [{size}] is incompatible with input shape'}
  spans:
    - {openvino: 2024.5..2026.1, basis: recorded, source: *wheels}
    - {openvino: 2023.2..2024.4, basis: inferred, source: *wheels}
