# What the GPU plugin refuses. It was run from each release's Linux wheel as a GPU without XMX (see
# docs/record.md), with the ends of each span found by bisection. So each span comes twice: as
# inferred, and as recorded on those GPUs. Messages are the newest release's; `log` has older ones.

- name: gpu_unknown_rank
  kind: check
  device: gpu
  summary: The rank of a tensor is known only at run time.
  remedy: Give the input a shape with --shape, or make the axes or the shape a constant.
  failure:
    outcome: rejected
    message: "Check 'rank().is_static()' failed at src/core/include/openvino/core/partial_shape.hpp"
  spans: &always
    - &inferred {basis: inferred, source: the GPU plugin does so on GPUs without XMX}
    - &recorded {architectures: [Xe-LP, Xe-LPG], basis: recorded, source: the GPU plugin of the Linux wheels}

- name: gpu_unsigned_negative
  kind: check
  device: gpu
  summary: A Negative of unsigned integers becomes a product with -1, which the type cannot hold.
  remedy: Cast to a signed type first.
  params: {refused: [{ops: Negative, types: u8 u16 u32 u64}]}
  failure:
    outcome: rejected
    message: "[ConvertNegative] END: node: opset1::Negative {node} {operands} CALLBACK HAS THROWN"
  spans: *always

- name: gpu_f64_cast_like
  kind: check
  device: gpu
  summary: >-
    In fp16, a cast to the type of an f64 tensor meets a constant, as in a LayerNormalization of f64.
  remedy: Export the model in f32.
  failure:
    outcome: rejected
    message: "Arguments do not have the same element type (arg0 element type: f16, arg1 element type: f32)"
  spans: [{<<: *inferred, openvino: "2024.0.."}, {<<: *recorded, openvino: "2024.0.."}]

- name: gpu_integer_weights_in_batches
  kind: check
  device: gpu
  summary: A MatMul has a batch of constant matrices of i64, u64 or u32, which are not narrowed with its data.
  remedy: Use int32.
  failure:
    outcome: rejected
    message: "Arguments do not have the same element type (arg0 element type: i32, arg1 element type: {type})"
  spans: [{<<: *inferred, openvino: "2023.2.."}, {<<: *recorded, openvino: "2023.2.."}]

- name: gpu_bare_16_bit_quantisation
  kind: check
  device: gpu
  summary: A 16-bit quantisation, which the plugin removes, is all that lies between an input and an output.
  remedy: Remove it, or do it outside the model.
  failure: {outcome: rejected, message: FQ stripping failed}
  spans: [{<<: *inferred, openvino: "2025.4.."}, {<<: *recorded, openvino: "2025.4.."}]

- name: gpu_indices_as_booleans
  kind: check
  device: gpu
  summary: The indices of a TopK or ArgMax are cast to booleans.
  remedy: Compare them with 0.
  failure: {outcome: rejected, message: "While validating node 'opset11::TopK {node}"}
  spans: [{<<: *inferred, openvino: "2025.4.."}, {<<: *recorded, openvino: "2025.4.."}]

- name: gpu_missing_operators
  kind: check
  device: gpu
  summary: The plugin has no kernel for the operator, and no pass that rewrites it.
  remedy: Use a later OpenVINO, or run that part of the model on the CPU (HETERO:GPU,CPU).
  failure:
    outcome: rejected
    message: "Operation: {node} of type {op}({opset}) is not supported"
  spans:
    - openvino: "2026.1.."
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack]}
      basis: inferred
      source: &factories the operator factories in the GPU plugin of each release's Linux wheel
    - openvino: 2025.2..2026.0
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack, SegmentMax]}
      basis: inferred
      source: *factories
    - openvino: 2025.0..2025.1
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack, SegmentMax, Col2Im, ISTFT]}
      basis: inferred
      source: *factories
    - openvino: 2024.5..2024.6
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack, SegmentMax, Col2Im, ISTFT,
        STFT, SearchSorted]}
      basis: inferred
      source: *factories
    - openvino: "2024.4"
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack, SegmentMax, Col2Im, ISTFT,
        STFT, SearchSorted, BitwiseAnd, BitwiseOr, BitwiseXor]}
      basis: inferred
      source: *factories
    - openvino: ..2024.3
      params: {ops: [BitwiseNot, Inverse, StringTensorPack, StringTensorUnpack, SegmentMax, Col2Im, ISTFT,
        STFT, SearchSorted, BitwiseAnd, BitwiseOr, BitwiseXor, BitwiseLeftShift, BitwiseRightShift]}
      basis: inferred
      source: *factories

- name: gpu_scatter_reduction
  kind: check
  device: gpu
  summary: A ScatterND has a reduction.
  remedy: Use ScatterElements, which has reductions, or run the node on the CPU (HETERO:GPU,CPU).
  params: {ops: [ScatterNDUpdate], attribute: reduction, accepted: [none]}
  failure:
    outcome: rejected
    message: "Operation: {node} of type ScatterNDUpdate(opset15) is not supported"
  spans:
    - *inferred
    - {<<: *recorded, openvino: "2026.3.."}

- name: gpu_runtime_axes
  kind: check
  device: gpu
  summary: The axes of a reduction or a CumSum come at run time.
  remedy: Make the axes a constant.
  params:
    operands: {CumSum: [1], ReduceL1: [1], ReduceL2: [1], ReduceLogicalAnd: [1], ReduceLogicalOr: [1],
      ReduceMax: [1], ReduceMean: [1], ReduceMin: [1], ReduceProd: [1], ReduceSum: [1]}
  failure: {outcome: rejected, message: "Unsupported parameter nodes type in {node} ({op})"}
  spans: *always

- name: gpu_linear_resize_shape
  kind: check
  device: gpu
  summary: A linear resize has a rank other than 2, 4 and 5, or names only some of its spatial axes.
  remedy: Add an axis of size 1 to make rank 4, and give a scale for every axis.
  failure:
    outcome: rejected
    message: Mode 'linear_onnx' supports only 2D or 4D, 5D tensors
    log:
      - Mode 'linear_onnx' supports only axes with size 2, 3 or equal to input rank
      - Mode 'linear_onnx' supports only case when axes =
  spans: *always

- name: gpu_low_rank_prelu
  kind: check
  device: gpu
  summary: A PRelu works on a vector or a scalar. From 2025.3, a single constant slope is fine.
  remedy: Add a leading axis of size 1.
  failure:
    outcome: rejected
    message: Input {layer} hasn't been found in primitive_ids map
  spans:
    - &span1 {<<: *inferred, openvino: "2025.3..", params: {takes_one_slope: true}}
    - &span2 {<<: *inferred, openvino: "..2025.2", params: {takes_one_slope: false}}
    - {<<: [*recorded, *span1]}
    - {<<: [*recorded, *span2]}

- name: gpu_split_rank
  kind: check
  device: gpu
  summary: A Split works above rank 6.
  remedy: &merge Merge neighbouring axes that the operator does not work along.
  params: {most: {Split: 6, VariadicSplit: 6}}
  failure: {outcome: rejected, message: "Invalid dimensions size({rank}) for gpu tensor"}
  spans: *always

- name: gpu_runtime_sizes
  kind: check
  device: gpu
  summary: >-
    The sizes of a Col2Im come at run time; or the values of a OneHot, before 2026.5; or its depth,
    before 2024.6.
  remedy: Make the operand a constant.
  failure: {outcome: crashes, message: the GPU plugin reads an operand as a constant}
  spans:
    - &span3 {<<: *inferred, openvino: "2026.5..", params: {operands: {Col2Im: [1, 2]}}}
    - &span4 {<<: *inferred, openvino: "2024.6..2026.4", params: {operands: {Col2Im: [1, 2], OneHot: [2,
        3]}}}
    - &span5 {<<: *inferred, openvino: "..2024.5", params: {operands: {OneHot: [1, 2, 3]}}}
    - {<<: [*recorded, *span3]}
    - {<<: [*recorded, *span4]}
    - {<<: [*recorded, *span5]}

- name: gpu_rank_limit
  kind: check
  device: gpu
  summary: An operator that is not element-wise works above rank 8. The plugin may also crash.
  remedy: *merge
  params: {elementwise: false}
  failure: {outcome: rejected, message: "Can't adjust format bfyx to the new rank ({rank})"}
  spans: [*inferred, {<<: *recorded, openvino: "2026.5"}]

- name: gpu_integer_power
  kind: check
  device: gpu
  summary: Integers are raised to a power that is not one constant. ONNX's BitShift is read as such.
  remedy: Cast to floats first.
  failure:
    outcome: rejected
    message: Requested eltwise mode is not supported for integer types.
  spans: *always

- name: gpu_integer_activation
  kind: check
  device: gpu
  summary: >-
    A constant power, a PRelu or an Erf works on integers. In a static model, so does a Sign before
    2026.2, or an Abs before 2025.1.
  remedy: Cast to floats first, or write a small power as products.
  failure:
    outcome: rejected
    message: Requested activation is not supported for integer type.
    log: [&no_build "[GPU] clBuildProgram, error code: -11 CL_BUILD_PROGRAM_FAILURE"]
  params: {ops: [Erf, Power, PRelu]}
  spans:
    - &activations1 {<<: *inferred, openvino: "2026.2.."}
    - &activations2 {<<: *inferred, openvino: "2025.1..2026.1", params: {if_static: [Sign]}}
    - &activations3 {<<: *inferred, openvino: "..2025.0", params: {if_static: [Abs, Sign]}}
    - {<<: [*recorded, *activations1]}
    - {<<: [*recorded, *activations2]}
    - {<<: [*recorded, *activations3]}

- name: gpu_one_hot_of_column
  kind: check
  device: gpu
  summary: >-
    In a static model, a OneHot puts its axis inside indices of rank 4 whose last size is 1, as a
    Hardmax along the last of four axes does.
  remedy: Merge two axes, or put the new axis last.
  failure:
    outcome: rejected
    message: &misfit "Incorrect parameters configuration: shape does not fit input size."
    log: [Output layout of reshape primitive changes size of input buffer]
  spans: *always

- name: gpu_empty_product
  kind: check
  device: gpu
  summary: In a static model, an empty tensor is multiplied by a matrix.
  remedy: &empty Remove the branch that is always empty, or make that dimension dynamic.
  failure: {outcome: crashes, message: the GPU plugin divides by a size of 0}
  spans: [{<<: *inferred, openvino: "2023.2.."}, {<<: *recorded, openvino: "2023.2.."}]

- name: gpu_empty_reshape
  kind: check
  device: gpu
  summary: In a static model, an empty tensor is reshaped, reduced, selected or in a batched product.
  remedy: *empty
  failure: {outcome: rejected, message: "[GPU] Output shape is not provided"}
  spans: [{<<: *inferred, openvino: "2026.2.."}, {<<: *recorded, openvino: "2026.2.."}]

- name: gpu_operator_rank
  kind: check
  device: gpu
  summary: The operator's kernel has no format of this rank. Most stop at rank 6, and some at 5 or 4.
  remedy: *merge
  params:
    most: {LRN: 4, GroupNormalization: 5, Interpolate: 5, LogSoftmax: 5, OneHot: 5, Select: 5, TopK: 5,
      Broadcast: 6, CumSum: 6, Gather: 6, GatherElements: 6, GatherND: 6, MatMul: 6, NonZero: 6, Pad: 6,
      ScatterElementsUpdate: 6, ScatterNDUpdate: 6, Slice: 6, StridedSlice: 6, Tile: 6}
  failure: &no_format
    outcome: rejected
    message: "[GPU] No layout format available for {layer}, impl_type:"
    log: ["[GPU] Can't choose implementation for {layer} node"]
  spans:
    - &ranks3 {<<: *inferred, openvino: "2026.4.."}
    - &ranks2 {<<: *inferred, openvino: 2024.3..2026.3, params: {formerly: {Concat: 6}}}
    - &ranks1 {<<: *inferred, openvino: ..2024.2, params: {formerly: {Concat: 6, Select: 4}}}
    - {<<: [*recorded, *ranks3]}
    - {<<: [*recorded, *ranks2]}
    - {<<: [*recorded, *ranks1]}

- name: gpu_operand_type
  kind: check
  device: gpu
  summary: >-
    The operator's kernel lacks the type: wide integers in DepthToSpace, or bytes in GatherND,
    ScatterElements and CumSum. Older releases lack more.
  remedy: Cast to floats or to int32 around the operator.
  failure: *no_format
  spans:
    - &span12 {<<: *inferred, openvino: "2026.0..", params: {refused: [&blocks {ops: DepthToSpace,
        types: &wide i16 u16 i32 u32 i64 u64}, &indexing {ops: GatherND ScatterElementsUpdate, types: i8 u8
        boolean}, {ops: CumSum, types: i8}]}}
    - &span13 {<<: *inferred, openvino: "2025.2..2025.4", params: {refused: [*blocks, *indexing, &sums
        {ops: CumSum, types: i8 u8}]}}
    - &span14 {<<: *inferred, openvino: "2025.0..2025.1", params: {refused: [*blocks, *indexing, *sums,
        &space {ops: SpaceToDepth, types: *wide}]}}
    - &span15 {<<: *inferred, openvino: "2024.5..2024.6", params: {refused: [*blocks, *indexing, *sums,
        *space, &top {ops: TopK, types: u8}]}}
    - &span16 {<<: *inferred, openvino: "..2024.4", params: {refused: [*indexing, *sums, *top, {ops:
        DepthToSpace SpaceToDepth, types: i32 u32 i64 u64}]}}
    - {<<: [*recorded, *span12]}
    - {<<: [*recorded, *span13]}
    - {<<: [*recorded, *span14]}
    - {<<: [*recorded, *span15]}
    - {<<: [*recorded, *span16]}

- name: gpu_channel_norm_rank
  kind: check
  device: gpu
  summary: An L2 normalisation over the channels works above rank 4.
  remedy: *merge
  failure: {outcome: rejected, message: "[GPU] No layout format available for normalizel2:{node}"}
  spans: [{<<: *inferred, openvino: "2026.2.."}, {<<: *recorded, openvino: "2026.2.."}]

- name: gpu_dynamic_integer_product
  kind: check
  device: gpu
  summary: Dynamic integers above rank 4 are multiplied by a matrix.
  remedy: Merge the leading axes, or cast to floats.
  failure: {outcome: rejected, message: "[GPU] No layout format available for fullyconnected:{node}"}
  spans: [{<<: *inferred, openvino: "2024.5.."}, {<<: *recorded, openvino: "2024.5.."}]

- name: gpu_strings
  kind: check
  device: gpu
  summary: The model has a tensor of strings.
  remedy: Run that part of the model on the CPU.
  params: {types: [string]}
  failure: {outcome: rejected, message: the GPU plugin has no kernel for strings}
  spans: [{<<: *inferred, openvino: "2024.3.."}, {<<: *recorded, openvino: "2024.3.."}]

- name: gpu_integer_resize
  kind: check
  device: gpu
  summary: A resize works on integers wider than a byte, or is cubic on integers.
  remedy: &resize Cast to floats around the resize.
  params: {dynamic: false}
  failure: {outcome: rejected, message: &no_resize "[GPU] Could not find a suitable kernel for {layer} params raw string"}
  spans: *always

- name: gpu_narrow_ports
  kind: check
  device: gpu
  summary: An input or output has 8-bit floats before 2026.3, or 4-bit integers before 2025.4 (outputs, 2026.1).
  remedy: Pass a wider type, or use a later OpenVINO.
  params: {inputs: &float8 [f8e4m3, f8e5m2], outputs: &narrow [f8e4m3, f8e5m2, i4, u4]}
  failure: {outcome: rejected, message: "[GPU] Failed to select implementation for name:{layer} type: reorder"}
  spans:
    - &ports1 {<<: *inferred, openvino: "2026.1..2026.2", params: {outputs: *float8}}
    - &ports2 {<<: *inferred, openvino: "2025.4..2026.0"}
    - &ports3 {<<: *inferred, openvino: "2024.3..2025.3", params: {inputs: *narrow}}
    - {<<: [*recorded, *ports1]}
    - {<<: [*recorded, *ports2]}
    - {<<: [*recorded, *ports3]}

- name: gpu_float4_output
  kind: check
  device: gpu
  summary: An output has the type f4e2m1.
  remedy: Return a wider type.
  failure: {outcome: rejected, message: "[GPU] reorder: f4e2m1 output size", log: [*no_build]}
  spans:
    - *inferred
    - {<<: *recorded, openvino: "2026.5"}

- name: gpu_runtime_gru_weights
  kind: check
  device: gpu
  summary: The recurrent weights of a GRU come at run time.
  remedy: Make the weights constants.
  failure: {outcome: rejected, message: "[GPU] Input layout doesn't match required reorder weights layout"}
  spans: [{<<: *inferred, openvino: "2026.2.."}, {<<: *recorded, openvino: "2026.2.."}]

- name: gpu_activation_on_cast
  kind: check
  device: gpu
  summary: >-
    An input goes through one activation, such as Round or Exp, into a cast to integers. All three
    merge into one kernel, which calls the function on integers and does not build.
  remedy: Feed the input as f16, or set INFERENCE_PRECISION_HINT=f32.
  params: {builds: false}
  failure: {outcome: rejected, message: *no_build}
  spans: *always

- name: gpu_sign_of_bytes
  kind: check
  device: gpu
  summary: A Sign of bytes has a kernel of its own, which does not build for a multiple of four elements.
  remedy: Cast to int32 first.
  failure: {outcome: rejected, message: *no_build}
  spans: [{<<: *inferred, openvino: "2026.2.."}, {<<: *recorded, openvino: "2026.2.."}]

- name: gpu_runtime_one_hot_depth
  kind: check
  device: gpu
  summary: >-
    A OneHot of indices with a fixed shape gets its depth at run time, as in a Hardmax along the only
    dynamic axis.
  remedy: Make the depth a constant.
  failure: {outcome: rejected, message: *misfit}
  spans: [{<<: *inferred, openvino: "2024.6.."}, {<<: *recorded, openvino: "2024.6.."}]

- name: gpu_empty_input
  kind: check
  device: gpu
  summary: A dynamic model has an input whose fixed shape is empty.
  remedy: *empty
  failure:
    outcome: rejected
    stage: inference
    message: "[GPU] Unexpected layout of input memory for parameter:{node} node!"
  spans: [{<<: *inferred, openvino: "2024.3.."}, {<<: *recorded, openvino: "2024.3.."}]

- name: gpu_fixed_boolean_output
  kind: check
  device: gpu
  summary: A boolean output has a fixed shape, and comes from a dynamic operand that is broadcast.
  remedy: Give the dynamic operand its shape, or cast the output to uint8.
  failure:
    outcome: rejected
    stage: inference
    message: "[GPU] Unexpected layout of input memory for result:{output} node!"
  spans: [{<<: *inferred, openvino: "2024.0.."}, {<<: *recorded, openvino: "2024.0.."}]

- name: gpu_dynamic_integer_resize
  kind: check
  device: gpu
  summary: A dynamic resize works on integers wider than a byte, or is cubic on integers.
  remedy: *resize
  params: {dynamic: true}
  failure: {outcome: rejected, stage: inference, message: *no_resize}
  spans: *always

- name: gpu_empty_broadcast
  kind: check
  device: gpu
  summary: In a static model, an operand is broadcast against an empty one.
  remedy: *empty
  failure: {outcome: rejected, stage: inference, message: "[GPU] Unexpected elements count for output tensor"}
  spans: [{<<: *inferred, openvino: "2025.0.."}, {<<: *recorded, openvino: "2025.0.."}]
