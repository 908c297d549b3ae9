# ONNX nodes that a release of OpenVINO refuses or misreads before any device sees them. Their
# conditions are in compiler/misreadings/table.py. Those without a failure differ from ONNX only for
# rare values, so they give no verdict; the reference device still computes them as ONNX does.

- name: onnx_some_axes
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `axes` of a Resize or Pad, and then finds too few values.
  remedy: Give a value for every axis, or upgrade to OpenVINO 2026.0.
  params: {onnx_ops: [Pad, Resize]}
  failure:
    outcome: rejected
    stage: read
    message: the number of values does not match the number of axes
    log:
      - "The number of elements in the '{input}' input does not match the number of axes {rank}"
      - "length of pads_begin mismatches with rank of input, expect {rank}, but got {count}"
  spans:
    - {openvino: "..2025.3", basis: recorded, source: &wheels "OpenVINO's released wheels, against ONNX Runtime"}
    - {openvino: "2025.4", params: {onnx_ops: [Pad]}, basis: recorded, source: *wheels}

- name: onnx_resize_negative_axes
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no negative `axes` in a Resize.
  remedy: Count the axes from 0, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [Resize]}
  failure:
    outcome: rejected
    stage: read
    message: "All axes values should less than input rank: {rank}"
  spans:
    - {openvino: "2025.4..2026.4", basis: recorded, source: *wheels}

- name: onnx_uneven_split
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader splits by `num_outputs` only into equal parts.
  remedy: Give the lengths, or upgrade to OpenVINO 2025.3.
  params: {onnx_ops: [Split]}
  failure:
    outcome: rejected
    stage: read
    message: "must be evenly divisible by 'num_splits' attribute value: {count}"
  spans:
    - {openvino: "..2025.2", basis: recorded, source: *wheels}

- name: onnx_group_norm_by_channel
  kind: check
  device: any
  summary: >-
    This OpenVINO's ONNX reader expects a scale for each group, where opset 21 has one for each channel.
  remedy: Export with opset 17, or upgrade to OpenVINO 2026.2.
  params: {onnx_ops: [GroupNormalization]}
  failure:
    outcome: rejected
    stage: read
    message: "Requested output shape {shape} is incompatible with input shape"
  spans:
    - {openvino: "2023.2..2026.1", basis: recorded, source: *wheels}

- name: onnx_layer_norm_statistics
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes a LayerNormalization only with one output.
  remedy: Remove the mean and the deviation from its outputs, or upgrade to OpenVINO 2026.3.
  params: {onnx_ops: [LayerNormalization]}
  failure:
    outcome: rejected
    stage: read
    message: >-
      LayerNormalization expects 1 output tensor to be used in a model, other configurations are used for
      training and are not supported. Got: {count} outputs.
  spans:
    - {openvino: "2024.0..2026.2", basis: recorded, source: *wheels}

- name: onnx_batch_norm_training
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no BatchNormalization in training mode.
  remedy: Put the model in evaluation mode before you export it.
  params: {onnx_ops: [BatchNormalization]}
  failure:
    outcome: rejected
    stage: read
    message: Training mode of BatchNormalization is not supported.
  spans:
    - {openvino: "..2026.3", basis: recorded, source: *wheels}

- name: onnx_loss_ignore_index
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader fails on a NegativeLogLikelihoodLoss with an `ignore_index`.
  remedy: Export a SoftmaxCrossEntropyLoss, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [NegativeLogLikelihoodLoss]}
  failure:
    outcome: rejected
    stage: read
    message: get_attribute is not implemented for this FrontEnd class
  spans:
    - {openvino: "2026.0..2026.4", basis: recorded, source: *wheels}

- name: onnx_grid_sample_mode
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader lacks the names that opset 20 gave to GridSample's modes.
  remedy: Export with opset 16 to 19, or upgrade to OpenVINO 2026.3.
  params: {onnx_ops: [GridSample]}
  failure:
    outcome: rejected
    stage: read
    message: '"{mode}" is not a member of enum op::v9::GridSample::InterpolationMode'
  spans:
    - {openvino: "..2026.2", basis: recorded, source: *wheels}

- name: onnx_stft_dynamic_signal
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes an STFT only if the file itself gives its signal a static shape.
  remedy: Export with static shapes, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [STFT]}
  failure:
    outcome: rejected
    stage: read
    message: Shape of signal input must be static with the rank equal to 3.
  spans:
    - {openvino: "..2026.4", basis: recorded, source: *wheels}

- name: onnx_stft_flat_signal
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no STFT of a signal of rank 2.
  remedy: Give the signal a last axis of 1, or upgrade to OpenVINO 2026.2.
  params: {onnx_ops: [STFT]}
  failure:
    outcome: rejected
    stage: read
    message: Shape of signal input must be static with the rank equal to 3.
  spans:
    - {openvino: "..2026.1", basis: recorded, source: *wheels}

- name: onnx_stft_window
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes an STFT's window only with a frame length, and one-sided.
  remedy: Upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [STFT]}
  failure:
    outcome: rejected
    stage: read
    message: length of window input must be equal to frame_length.
    log:
      - The last dimension of input data must be 2.
  spans:
    - {openvino: "..2026.4", basis: recorded, source: *wheels}

- name: onnx_transform_length
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes no scalar as the length of a Fourier transform.
  remedy: Upgrade to OpenVINO 2026.0.
  params: {onnx_ops: [DFT, STFT]}
  failure:
    outcome: rejected
    stage: read
    message: Signal size input must be 1D tensor.
  spans:
    - {openvino: "..2025.4", basis: recorded, source: *wheels}

- name: onnx_affine_grid
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader fails to expand an AffineGrid.
  remedy: Export with opset 19 or less, or upgrade to OpenVINO 2025.4.
  params: {onnx_ops: [AffineGrid]}
  failure:
    outcome: rejected
    stage: read
    message: "{tensor} node not found in graph cache"
  spans:
    - {openvino: "2024.0..2025.3", basis: recorded, source: *wheels}

- name: onnx_quantise_without_zero_point
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader needs a QuantizeLinear's zero point, which ONNX lets default to 0.
  remedy: Give the zero points, or upgrade to OpenVINO 2026.1.
  params: {onnx_ops: [QuantizeLinear], least_scales: 1}
  failure:
    outcome: rejected
    stage: read
    message: >-
      The number of quantization zero point elements 1 must match the number of respective input data axis
      size: {size}
  spans:
    - {openvino: "..2025.2", basis: recorded, source: *wheels}
    - openvino: "2025.3..2026.0"
      params: {onnx_ops: [QuantizeLinear], least_scales: 2}
      basis: recorded
      source: *wheels

- name: onnx_quantise_blocks
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader does not quantise in blocks.
  remedy: Quantise by channel, or upgrade to OpenVINO 2025.3.
  params: {onnx_ops: [DequantizeLinear, QuantizeLinear]}
  failure:
    outcome: rejected
    stage: read
    message: "with friendly_name 'FakeQuantize_{id}': Argument shapes are inconsistent."
    log:
      - Dequantization scale needs to be a scalar or a vector.
  spans:
    - {openvino: "..2024.4", basis: recorded, source: *wheels}
    - {openvino: "2024.5..2025.2", params: {onnx_ops: [QuantizeLinear]}, basis: recorded, source: *wheels}

- name: onnx_dequantise_blocks
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader dequantises in blocks only along the first axis.
  remedy: Upgrade to OpenVINO 2026.0.
  params: {onnx_ops: [DequantizeLinear]}
  failure:
    outcome: rejected
    stage: read
    message: DequantizeLinear doesn't support case when dimension of X cannot be divided by block_size
  spans:
    - {openvino: "2024.5..2025.4", basis: recorded, source: *wheels}

- name: onnx_dequantise_blocks_without_zero_point
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader dequantises in blocks only with zero points.
  remedy: Give the zero points, or upgrade to OpenVINO 2025.1.
  params: {onnx_ops: [DequantizeLinear]}
  failure:
    outcome: rejected
    stage: read
    message: >-
      Arguments do not have the same element type (arg0 element type: {type}, arg1 element type: f32).
  spans:
    - {openvino: "2024.5..2025.0", basis: recorded, source: *wheels}

- name: onnx_dequantise_half_scale
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes an fp16 scale in a DequantizeLinear only for blocks.
  remedy: Quantise the fp32 model, or upgrade to OpenVINO 2025.3.
  params: {onnx_ops: [DequantizeLinear]}
  failure:
    outcome: rejected
    stage: read
    message: "Incorrect data type of the Dequantization scale input: f16"
  spans:
    - {openvino: "..2025.2", basis: recorded, source: *wheels}

- name: onnx_quantise_type
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader does not quantise to this type.
  remedy: Quantise to 8-bit integers, or upgrade to OpenVINO 2026.1.
  params: {onnx_ops: [QuantizeLinear], types: [i16, u16]}
  failure:
    outcome: rejected
    stage: read
    message: '"y_zero_point" input data for QuantizeLinear operator must be one of the supported types'
    log:
      - '"y_zero_point" input data type must be static and of 8-bit integer type.'
  spans:
    - {openvino: "..2023.2", basis: recorded, source: *wheels}
    - openvino: "2024.3..2025.2"
      params: {onnx_ops: [QuantizeLinear], types: [i4, u4, f8e4m3, f8e5m2]}
      basis: recorded
      source: *wheels
    - openvino: "2025.3..2026.0"
      params: {onnx_ops: [QuantizeLinear], types: [f8e4m3, f8e5m2]}
      basis: recorded
      source: *wheels

- name: onnx_reduce_axes_input
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `axes` input that opset 18 gave to the reductions.
  remedy: Export with opset 17, or upgrade to OpenVINO 2024.4.
  params: {onnx_ops: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin,
        ReduceProd, ReduceSumSquare]}
  failure: {outcome: wrong_results, stage: read, message: it reduces over all axes}
  spans:
    - {openvino: "..2024.0", basis: recorded, source: *wheels}
    - openvino: "2024.1"
      params: {onnx_ops: [ReduceL1, ReduceL2, ReduceLogSumExp, ReduceMean, ReduceProd, ReduceSumSquare]}
      basis: recorded
      source: *wheels
    - openvino: "2024.2"
      params: {onnx_ops: [ReduceL1, ReduceLogSumExp, ReduceMean, ReduceProd]}
      basis: recorded
      source: *wheels
    - openvino: "2024.3"
      params: {onnx_ops: [ReduceL1, ReduceLogSumExp, ReduceProd]}
      basis: recorded
      source: *wheels

- name: onnx_reduce_axes_attribute
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `axes` attribute of some reductions in opsets 13 to 17.
  remedy: Export with opset 18, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [ReduceL1], opsets: &before_18 [13, 14, 15, 16, 17]}
  failure: {outcome: wrong_results, stage: read, message: it reduces over all axes}
  spans:
    - {openvino: "2025.2..2026.2", basis: recorded, source: *wheels}
    - openvino: "2026.3..2026.4"
      params: {onnx_ops: [ReduceL1, ReduceLogSum, ReduceLogSumExp], opsets: *before_18}
      basis: recorded
      source: *wheels

- name: onnx_reduce_no_axes
  kind: check
  device: any
  summary: OpenVINO's ONNX reader drops a reduction over no axes, with the function that it applies.
  remedy: "Use the function itself: Abs, Mul or Log."
  params: {onnx_ops: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceSumSquare]}
  failure: {outcome: wrong_results, stage: read, message: it leaves out a function}
  spans:
    - {openvino: "..2024.0", basis: recorded, source: *wheels}
    - openvino: "2024.1..2025.3"
      params: {onnx_ops: [ReduceL1, ReduceL2, ReduceLogSumExp, ReduceSumSquare]}
      basis: recorded
      source: *wheels
    - {openvino: "2025.4..2026.2", params: {onnx_ops: [ReduceL1, ReduceL2]}, basis: recorded, source: *wheels}
    - openvino: "2026.3.."
      params: {onnx_ops: [ReduceL1, ReduceL2, ReduceLogSum]}
      basis: recorded
      source: *wheels

- name: onnx_softmax_flattening
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader takes one axis, where opsets 11 and 12 take all from that one on.
  remedy: Export with opset 13, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [Softmax], opsets: [11, 12]}
  failure: {outcome: wrong_results, stage: read, message: it normalises along one axis only}
  spans:
    - {openvino: "..2026.4", basis: recorded, source: *wheels}

- name: onnx_shape_range
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `start` and `end` of a Shape.
  remedy: Export with opset 14, or upgrade to OpenVINO 2024.1.
  params: {onnx_ops: [Shape]}
  failure: {outcome: wrong_results, stage: read, message: it gives the whole shape}
  spans:
    - {openvino: "..2024.0", basis: recorded, source: *wheels}

- name: onnx_space_to_depth_mode
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the mode CRD of a SpaceToDepth.
  remedy: Write it as Reshape, Transpose and Reshape.
  params: {onnx_ops: [SpaceToDepth]}
  failure: {outcome: wrong_results, stage: read, message: its channels are in the order DCR}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_mvn_epsilon
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the `epsilon` of a MeanVarianceNormalization.
  remedy: Write it out with ReduceMean.
  params: {onnx_ops: [MeanVarianceNormalization]}
  failure: {outcome: wrong_results, stage: read, message: its epsilon is 1e-9}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_axes_order
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the order of the `axes` of a Resize or Pad.
  remedy: List the axes in order, or upgrade to OpenVINO 2026.0.
  params: {onnx_ops: [Pad, Resize]}
  failure: {outcome: wrong_results, stage: read, message: its values go to the wrong axes}
  spans:
    - {openvino: "..2025.3", basis: recorded, source: *wheels}
    - {openvino: "2025.4", params: {onnx_ops: [Pad]}, basis: recorded, source: *wheels}

- name: onnx_resize_aspect_ratio
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the `keep_aspect_ratio_policy` of a Resize.
  remedy: Give the final sizes.
  params: {onnx_ops: [Resize]}
  failure: {outcome: wrong_results, stage: read, message: it stretches to the given sizes}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_resize_antialias
  kind: check
  device: any
  summary: OpenVINO does not antialias an ONNX Resize that shrinks.
  remedy: Resize outside the model, or with a MatMul for each axis.
  params: {onnx_ops: [Resize]}
  failure: {outcome: wrong_results, stage: read, message: it does not antialias}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_resize_exclude_outside
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the `exclude_outside` of a cubic Resize.
  remedy: Resize outside the model, or with a MatMul for each axis.
  params: {onnx_ops: [Resize]}
  failure: {outcome: wrong_results, stage: read, message: the values near its edges are wrong}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_pool_last_window
  kind: check
  device: any
  summary: OpenVINO keeps a last window of `ceil_mode` that starts in the padding, which ONNX drops.
  remedy: Give the pads that make the size, without ceil_mode.
  params: {onnx_ops: [AveragePool, MaxPool]}
  failure: {outcome: wrong_results, stage: read, message: its result has a further row or column}
  spans:
    - {openvino: "..2026.3", basis: recorded, source: *wheels}
    - {openvino: "2026.4..", params: {onnx_ops: [MaxPool]}, basis: recorded, source: *wheels}

- name: onnx_norm_pool_overhang
  kind: check
  device: any
  summary: OpenVINO scales the last window of an LpPool wrongly if `ceil_mode` cuts it short.
  remedy: Give the pads that make the size, without ceil_mode.
  params: {onnx_ops: [LpPool]}
  failure: {outcome: wrong_results, stage: read, message: its last row or column is too large}
  spans:
    - {openvino: "2026.4..", basis: recorded, source: *wheels}

- name: onnx_pool_dilations
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `dilations` of an AveragePool.
  remedy: Use a depthwise convolution, or upgrade to OpenVINO 2025.3.
  params: {onnx_ops: [AveragePool]}
  failure: {outcome: wrong_results, stage: read, message: its window is not dilated}
  spans:
    - {openvino: "..2025.2", basis: recorded, source: *wheels}

- name: onnx_pool_storage_order
  kind: check
  device: any
  summary: >-
    For the `storage_order` of a MaxPool, OpenVINO's ONNX reader transposes the indices and keeps their
    values.
  remedy: Use the default order.
  params: {onnx_ops: [MaxPool]}
  failure: {outcome: wrong_results, stage: read, message: its indices count by rows}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_deconvolution_auto_pad
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `auto_pad` of a ConvTranspose.
  remedy: Give the pads, or upgrade to OpenVINO 2025.4.
  params: {onnx_ops: [ConvTranspose]}
  failure: {outcome: wrong_results, stage: read, message: its result is not cropped}
  spans:
    - {openvino: "..2025.3", basis: recorded, source: *wheels}

- name: onnx_deconvolution_output_shape
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader crops a ConvTranspose to its `output_shape` at the wrong end.
  remedy: Give the pads, or upgrade to OpenVINO 2026.0.
  params: {onnx_ops: [ConvTranspose]}
  failure: {outcome: wrong_results, stage: read, message: its result is shifted}
  spans:
    - {openvino: "..2025.4", basis: recorded, source: *wheels}

- name: onnx_group_deconvolution_output_shape
  kind: check
  device: any
  summary: OpenVINO's ONNX reader crops a grouped ConvTranspose to its `output_shape` at the end only.
  remedy: Give the pads.
  params: {onnx_ops: [ConvTranspose]}
  failure: {outcome: wrong_results, stage: read, message: its result is shifted}
  spans:
    - {openvino: "2026.0..", basis: recorded, source: *wheels}

- name: onnx_roi_align_sampling
  kind: check
  device: any
  summary: OpenVINO's ONNX reader takes 1 as the default `sampling_ratio` of a RoiAlign, where ONNX has 0.
  remedy: Set sampling_ratio to 0 explicitly.
  params: {onnx_ops: [RoiAlign]}
  failure: {outcome: wrong_results, stage: read, message: it takes one sample in each bin}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_roi_align_maximum
  kind: check
  device: any
  summary: >-
    In the mode max, OpenVINO takes the greatest sample of a RoiAlign, and ONNX the greatest weighted
    corner.
  remedy: Use the mode avg.
  params: {onnx_ops: [RoiAlign]}
  failure: {outcome: wrong_results, stage: read, message: it takes the maximum after interpolating}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_nms_zero_threshold
  kind: check
  device: any
  summary: OpenVINO suppresses a box whose overlap equals the threshold, so a threshold of 0 suppresses all.
  remedy: Give a threshold above 0.
  params: {onnx_ops: [NonMaxSuppression]}
  failure: {outcome: wrong_results, stage: read, message: it keeps one box of each class}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_recurrent_layout
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `layout` of a recurrent layer.
  remedy: Put the time axis first, or upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [GRU, LSTM, RNN]}
  failure: {outcome: wrong_results, stage: read, message: it takes the batch for the time}
  spans:
    - {openvino: "..2026.4", basis: recorded, source: *wheels}

- name: onnx_lstm_peepholes
  kind: check
  device: any
  summary: OpenVINO ignores the peepholes of an ONNX LSTM.
  remedy: Write the cell out in a Scan.
  params: {onnx_ops: [LSTM]}
  failure: {outcome: wrong_results, stage: read, message: it has no peepholes}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_lstm_input_forget
  kind: check
  device: any
  summary: OpenVINO ignores the `input_forget` of an ONNX LSTM.
  remedy: Write the cell out in a Scan.
  params: {onnx_ops: [LSTM]}
  failure: {outcome: wrong_results, stage: read, message: its gates are not coupled}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_dft_axis
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the `axis` input of a DFT, and miscounts a negative attribute.
  remedy: Move the axis to position 1.
  params: {onnx_ops: [DFT]}
  failure: {outcome: wrong_results, stage: read, message: it transforms another axis}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_dft_one_sided
  kind: check
  device: any
  summary: OpenVINO's ONNX reader gives a one-sided DFT another rank than ONNX does.
  remedy: Take the whole transform, and slice it.
  params: {onnx_ops: [DFT]}
  failure: {outcome: wrong_results, stage: read, message: its result has another rank}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_hamming_coefficients
  kind: check
  device: any
  summary: OpenVINO's ONNX reader always uses the coefficient 25/46, which opset 29 changed.
  remedy: Store the window as a constant.
  params: {onnx_ops: [HammingWindow]}
  failure: {outcome: wrong_results, stage: read, message: its coefficients are 25/46 and 21/46}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_attention_window
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the window sizes of an Attention.
  remedy: Put the window in the mask.
  params: {onnx_ops: [Attention]}
  failure: {outcome: wrong_results, stage: read, message: every query sees keys outside its window}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_attention_causal_offset
  kind: check
  device: any
  summary: >-
    OpenVINO's ONNX reader aligns a causal mask with the last key, and ONNX with the end of the past keys.
  remedy: Put causality in the mask.
  params: {onnx_ops: [Attention]}
  failure: {outcome: wrong_results, stage: read, message: its causal mask is shifted}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_attention_grouped_heads
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader pairs the heads of a grouped-query Attention wrongly.
  remedy: Upgrade to OpenVINO 2026.3.
  params: {onnx_ops: [Attention]}
  failure: {outcome: wrong_results, stage: read, message: queries meet the keys of other heads}
  spans:
    - {openvino: "2026.1..2026.2", basis: recorded, source: *wheels}

- name: onnx_attention_softcap
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader caps the scores of an Attention after masking them.
  remedy: Upgrade to OpenVINO 2026.3.
  params: {onnx_ops: [Attention]}
  failure: {outcome: wrong_results, stage: read, message: its mask is capped with the scores}
  spans:
    - {openvino: "2026.1..2026.2", basis: recorded, source: *wheels}

- name: onnx_attention_valid_keys
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader ignores the `nonpad_kv_seqlen` of an Attention.
  remedy: Put the padding in the mask, or upgrade to OpenVINO 2026.3.
  params: {onnx_ops: [Attention]}
  failure: {outcome: wrong_results, stage: read, message: it attends to padding}
  spans:
    - {openvino: "2026.1..2026.2", basis: recorded, source: *wheels}

- name: onnx_dequantise_4_bit_zero_point
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader gets a single 4-bit zero point wrong.
  remedy: Quantise by channel or symmetrically, or upgrade to OpenVINO 2025.3.
  params: {onnx_ops: [DequantizeLinear]}
  failure: {outcome: wrong_results, stage: read, message: its values are offset}
  spans:
    - {openvino: "2024.4..2025.2", basis: recorded, source: *wheels}

- name: onnx_integer_division
  kind: check
  device: any
  summary: This OpenVINO's ONNX reader rounds an integer quotient down, where ONNX rounds it towards 0.
  remedy: Upgrade to OpenVINO 2026.5.
  params: {onnx_ops: [Div]}
  failure: {outcome: wrong_results, stage: read, message: a negative quotient is too small by 1}
  spans:
    - {openvino: "..2026.4", basis: recorded, source: *wheels}

- name: onnx_cast_round_mode
  kind: check
  device: any
  summary: OpenVINO's ONNX reader ignores the `round_mode` of a Cast to float8e8m0.
  remedy: Round to a power of two before the Cast.
  params: {onnx_ops: [Cast, CastLike]}
  failure: {outcome: wrong_results, stage: read, message: it does not round as asked}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_cast_saturation
  kind: check
  device: any
  summary: OpenVINO does not saturate a Cast to float8.
  params: {onnx_ops: [Cast, CastLike]}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_shift_overflow
  kind: check
  device: any
  summary: OpenVINO shifts by multiplying or dividing, which differs where bits overflow.
  params: {onnx_ops: [BitShift]}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_dynamic_quantisation
  kind: check
  device: any
  summary: OpenVINO's DynamicQuantizeLinear rounds some ties otherwise, and gives zeros the scale 0.
  params: {onnx_ops: [DynamicQuantizeLinear]}
  spans:
    - {basis: recorded, source: *wheels}

- name: onnx_nms_threshold_reached
  kind: check
  device: any
  summary: OpenVINO suppresses a box whose overlap equals the threshold.
  params: {onnx_ops: [NonMaxSuppression]}
  spans:
    - {basis: recorded, source: *wheels}
