- name: cpu_double_executability_test
  kind: schedule
  device: cpu
  summary: >-
    Each node is tested twice an inference for whether it can run. The cost of a test is inferred
    from a loss of 5% or more on some models.
  remedy: Use OpenVINO 2024.2 or later.
  params: {node_us: 0.5}
  spans:
    - {openvino: "2024.1", basis: inferred, source: openvinotoolkit/openvino PRs 23849 and 24037}

- name: cpu_blocked_low_precision_products
  kind: schedule
  device: cpu
  summary: Products of two activations are blocked for the cache in bf16 and int8, as they are in fp32.
  spans:
    - {openvino: "2024.2..", basis: inferred, source: openvinotoolkit/openvino PR 23292}
