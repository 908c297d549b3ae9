# Written by `python -m benchmarks.npu_refit`; sim/npu/costs.py explains each figure.
# `host` and `silicon` are fitted to OpenVINO's published benchmark results and to the regression
# tests of intel/npu-nn-cost-model; NPU 5010 has neither, and takes the host of NPU 4000.
# `compiler` is fitted to the NPU compiler of OpenVINO 2026.5. `error_fraction` is the 90th
# percentile of the errors with each model family left out: docs/accuracy.md.
'3720':
  host: {round_trip_ms: 0.2589, firmware_ms: 0.0841, step_us: 0.6481, copy_gb_per_s: null}
  silicon:
    dpu_speed: 1.136
    dma_latency_factor: 0.819
    kernels:
      Gelu: {setup_cycles: 4999, element_cycles: 4.171}
      Swish: {setup_cycles: 4022, element_cycles: 1.686}
    dma_rate_factor: 1.154
    host: {round_trip_ms: 0.2538, firmware_ms: 0.1678, step_us: 0.5905, copy_gb_per_s: null}
  compiler: {startup_s: 0.6897, operation_ms: 0.8725, task_ms: 1.42, weight_s_per_gb: 25.86, blob_bytes_per_task: 684}
  error_fraction: 0.26
'4000':
  host: {round_trip_ms: 0.03, firmware_ms: 0.09949, step_us: 0.9206, copy_gb_per_s: null}
  silicon:
    dpu_speed: 1.154
    dma_latency_factor: 0.532
    kernels:
      Gelu: {setup_cycles: 4999, element_cycles: 4.171}
      Swish: {setup_cycles: 4022, element_cycles: 1.686}
    dma_rate_factor: 1.399
    host: {round_trip_ms: 0.03, firmware_ms: 0.0, step_us: 1.96, copy_gb_per_s: null}
  compiler: {startup_s: 0.2182, operation_ms: 12.46, task_ms: 0.4921, weight_s_per_gb: 39.86, blob_bytes_per_task: 957}
  error_fraction: 0.23
'5010':
  host: {round_trip_ms: 0.03, firmware_ms: 0.09949, step_us: 0.9206, copy_gb_per_s: null}
  silicon: null
  compiler: {startup_s: 0.0, operation_ms: 10.73, task_ms: 2.48, weight_s_per_gb: 24.01, blob_bytes_per_task: 994}
  error_fraction: 0.23
