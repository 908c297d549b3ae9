# Passes that change an NPU schedule. The compiler's source shows when each came; no measurement
# ties a latency to a release, so what each does to the time is inferred.
- name: vertical_fusion
  kind: schedule
  device: npu
  summary: Chains of layers too large for CMX run slice by slice, and their intermediates stay in CMX.
  spans:
    - compiler: PV2.2023..
      basis: inferred
      source: openvinotoolkit/npu_compiler, default of the option vertical-fusion
- name: pipelined_tiling
  kind: schedule
  device: npu
  summary: A layer that is cut into slices gets two sets of buffers, so transfers overlap computing.
  spans:
    - compiler: UD2024.08..
      basis: inferred
      source: openvinotoolkit/npu_compiler, default of the option pipelining
- name: storage_element_operators
  kind: schedule
  device: npu
  summary: The DPU reads its input through a pointer table, and so resizes without copies.
  spans:
    - compiler: UD2024.24..
      architectures: ["4000", "5010"]
      basis: inferred
      source: openvinotoolkit/npu_compiler, default of the option enable-se-ptrs-operations
- name: grouped_matmul
  kind: schedule
  device: npu
  summary: The products of a batch, such as attention heads, are shared out among the tiles instead of run one after another.
  spans:
    - compiler: UD2024.36..
      architectures: ["4000", "5010"]
      basis: inferred
      source: openvinotoolkit/npu_compiler, default of the option enable-grouped-matmul
- name: rms_norm_fusion
  kind: schedule
  device: npu
  summary: The nodes of an RMS norm run as one SHAVE kernel.
  spans:
    - compiler: UD2024.44..
      basis: inferred
      source: openvinotoolkit/npu_compiler, the pass FuseRMSNorm
- name: lookup_table_activations
  kind: schedule
  device: npu
  summary: The DPU applies smooth activations to fp16 results by lookup table, with no SHAVE kernel.
  params:
    operators: [Exp, Gelu, HSwish, Sigmoid, Swish, Tanh]
  spans:
    - compiler: UD2025.48..
      architectures: ["5010"]
      basis: recorded
      source: schedules of OpenVINO 2026.0 and 2026.5 for NPU 5010
