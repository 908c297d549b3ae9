# What the GPU plugin refuses or gets wrong. A reported fault with no known fix is carried forward
# to later releases as inferred.

- name: gpu_rank_limit
  kind: check
  device: gpu
  summary: The plugin's formats need a known rank of at most 8.
  remedy: Give the input a shape with --shape, or merge neighbouring dimensions.
  failure: {outcome: rejected, message: the GPU plugin has no format for this tensor's rank}
  spans:
    - {basis: inferred, source: the format names in the plugin's binary end at bfvuwzyx}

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

- name: gpu_allocation_limit
  kind: check
  device: gpu
  summary: Before Xe2, the driver addresses a buffer with 32 bits, so none may reach 4 GB.
  remedy: >-
    Use a smaller batch or narrower weights, or set GPU_ENABLE_LARGE_ALLOCATIONS=YES with OpenVINO
    2025.4 or later.
  params: {most_bytes: 4294959104}
  failure:
    outcome: rejected
    message: >-
      [GPU] Exceeded max size of memory object allocation: requested {requested} bytes, but max
      alloc size supported by device is {limit} bytes.
  spans:
    - architectures: &before_xe2 [Xe-LP, Xe-LPG, Xe-HPG]
      openvino: "2025.4.."
      driver: [23.17.26241.13.., 32.0.101.5972..]
      params: {can_be_lifted: true}
      basis: source
      source: intel/compute-runtime commit 2677e11c10; GPU_ENABLE_LARGE_ALLOCATIONS is in the 2025.4 wheel
    - architectures: *before_xe2
      openvino: 2023.2..2023.3
      failure:
        outcome: rejected
        message: "[GPU] Exceeded max size of memory allocation, check debug message for size info"
      basis: source
      source: intel/compute-runtime, device_caps.cpp
    - architectures: *before_xe2
      basis: source
      source: "intel/compute-runtime, device_caps.cpp; https://github.com/openvinotoolkit/openvino.genai/issues/2406"

- name: gpu_memory_limit
  kind: check
  device: gpu
  summary: On Linux, the plugin refuses a model that does not fit in a card's memory.
  remedy: Use narrower weights, a smaller batch or fewer streams.
  failure:
    outcome: rejected
    message: "[GPU] Exceeded max size of memory allocation: Required {required} bytes"
  spans:
    - {platforms: [a770, b580], os: linux, basis: source, source: openvinotoolkit/openvino PR 22332}

- name: gpu_cubic_resize
  kind: check
  device: gpu
  summary: A cubic resize gives garbage or NaN in every coordinate mode but align_corners.
  remedy: Use align_corners, or a linear or nearest resize; each changes the arithmetic.
  failure: {outcome: wrong_results, stage: inference, message: a cubic resize gives garbage or NaN}
  spans:
    - {openvino: "2025.4", basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/33459"}
    - {openvino: "2026.0", basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/33447"}
    - {openvino: "2026.1", basis: inferred, source: the kernel's source is that of 2025.4}
    - basis: inferred
      source: earlier wheels hold the same kernel with no report; 2026.2 adds another, with no word of a fix
      failure:
        outcome: unknown
        stage: inference
        message: a cubic resize is wrong in OpenVINO 2025.4 and 2026.0, and untested in this release

- name: gpu_f64_ceiling
  kind: check
  device: gpu
  summary: In f64, a Ceiling that follows another activation returns its input.
  remedy: Export the model in f32.
  failure: {outcome: wrong_results, stage: inference, message: an f64 Ceiling returns its input}
  spans:
    - {openvino: "2026.0", basis: reported, source: &f64 "https://github.com/openvinotoolkit/openvino/issues/33623"}
    - {openvino: "2026.1..", basis: inferred, source: *f64}

- name: gpu_i16_constant_maximum
  kind: check
  device: gpu
  summary: The maximum of two int16 constants gives garbage.
  remedy: Widen the constants to int32.
  failure: {outcome: wrong_results, stage: inference, message: a Maximum of i16 constants gives garbage}
  spans:
    - {openvino: "2025.4", basis: reported, source: &i16 "https://github.com/openvinotoolkit/openvino/issues/33462"}
    - {openvino: "2026.0..", basis: inferred, source: *i16}

- name: gpu_integer_convolution_in_floats
  kind: check
  device: gpu
  summary: An integer convolution passes through fp32, so an integer result above 2^24 is inexact.
  remedy: Split the sum over fewer channels, or run the node on the CPU.
  failure: {outcome: wrong_results, stage: inference, message: an integer convolution is inexact above 2^24}
  spans:
    - {openvino: "2024.6", basis: reported, source: &sum "https://github.com/openvinotoolkit/openvino/issues/28193"}
    - {basis: inferred, source: *sum}

- name: gpu_quantised_detector_on_xe3
  kind: check
  device: gpu
  summary: >-
    On Xe3 in fp16, int8 RT-DETR gives output unrelated to the CPU's. The guilty node is not known,
    so the rule takes in every quantised model with a GridSample.
  remedy: Set INFERENCE_PRECISION_HINT=f32 or EXECUTION_MODE_HINT=ACCURACY.
  failure: {outcome: wrong_results, stage: inference, message: a quantised RT-DETR gives garbage in fp16}
  spans:
    - platforms: ptl-gpu
      openvino: "2026.2.."
      basis: inferred
      source: https://github.com/openvinotoolkit/openvino/issues/37446
