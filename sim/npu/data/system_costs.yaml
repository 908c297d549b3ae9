# Written by `python -m benchmarks.npu_refit`; sim/npu/costs.py explains each figure.
# `host` and `silicon` are fitted to OpenVINO's published benchmark results and to the regression
# tests of intel/npu-nn-cost-model; NPU 5010 has neither, and takes the host of NPU 4000.
# `compiler` is fitted to the NPU compiler of OpenVINO 2026.5. `error_fraction` is the 90th
# percentile of the errors with each model family left out: docs/accuracy.md.
'3720':
  host: {round_trip_ms: 0.2529, firmware_ms: 0.1501, step_us: 0.0, copy_gb_per_s: null}
  silicon:
    dpu_speed: 1.136
    dma_latency_factor: 0.819
    kernels:
      Gelu: {setup_cycles: 4999, element_cycles: 4.171}
      Swish: {setup_cycles: 4022, element_cycles: 1.686}
    dma_rate_factor: 1.154
    host: {round_trip_ms: 0.2501, firmware_ms: 0.1553, step_us: 0.6022, copy_gb_per_s: null}
  compiler: {startup_s: 0.6664, operation_ms: 1.505, task_ms: 1.317, weight_s_per_gb: 26.44, blob_bytes_per_task: 677}
  error_fraction: 0.36
'4000':
  host: {round_trip_ms: 0.0, firmware_ms: 0.2261, step_us: 0.0, copy_gb_per_s: null}
  silicon:
    dpu_speed: 1.154
    dma_latency_factor: 0.532
    kernels:
      Gelu: {setup_cycles: 4999, element_cycles: 4.171}
      Swish: {setup_cycles: 4022, element_cycles: 1.686}
    dma_rate_factor: 1.391
    host: {round_trip_ms: 0.005761, firmware_ms: 0.007499, step_us: 1.939, copy_gb_per_s: null}
  compiler: {startup_s: 0.2272, operation_ms: 11.41, task_ms: 0.6676, weight_s_per_gb: 38.37, blob_bytes_per_task: 957}
  error_fraction: 0.21
'5010':
  host: {round_trip_ms: 0.0, firmware_ms: 0.2261, step_us: 0.0, copy_gb_per_s: null}
  silicon: null
  compiler: {startup_s: 0.0, operation_ms: 10.66, task_ms: 2.5, weight_s_per_gb: 23.82, blob_bytes_per_task: 994}
  error_fraction: 0.25
