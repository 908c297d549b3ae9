shared:
  vector_efficiency: 0.5
  cache_bytes_per_core_clock: 64
  load_latency_clocks: 400
  stream_overlap: 0.5
platforms:
  tgl-gpu:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
  mtl-gpu:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
  lnl-gpu:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
  ptl-gpu:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
  a770:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
  b580:
    convolution_efficiency: 0.6
    product_efficiency: 0.6
    memory_efficiency: 0.75
    kernel_gap_us: 3
    enqueue_us: 8
    round_trip_us: 200
    shape_update_us: 5
validation:
  tgl-gpu:
    basis: Not fitted.
    error_fraction: null
  mtl-gpu:
    basis: Not fitted.
    error_fraction: null
  lnl-gpu:
    basis: Not fitted.
    error_fraction: null
  ptl-gpu:
    basis: Not fitted.
    error_fraction: null
  a770:
    basis: Not fitted.
    error_fraction: null
  b580:
    basis: Not fitted.
    error_fraction: null
