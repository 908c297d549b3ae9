- name: diagnostic_framing
  kind: check
  device: npu
  summary: How a failure's text is framed on the console and in the build log.
  params:
    console:
      - '[vpux-compiler] Got Diagnostic at loc(fused<{name = "main", type = "Func"}>["main"]) : {text}'
      - 'loc(fused<{name = "main", type = "Func"}>["main"]): error: {text}'
    failed_pass:
      - '[vpux-compiler] Failed Pass {pass} on Operation loc(fused<{name = "main", type = "Func"}>["main"])'
    build_log: "{text}\nFailed to create executable"
  spans:
    - compiler: ..UD2024.24
      basis: reported
      source: &yolo https://github.com/openvinotoolkit/openvino/issues/27733
      params: {console: ["error: {text}"], failed_pass: []}
    - {compiler: UD2024.32..UD2025.12, basis: reported, source: *yolo}
    - compiler: UD2025.18..OV2026.2
      basis: source
      source: openvinotoolkit/npu_compiler, vcl_compiler.cpp
      params: {build_log: "Compiler returned msg:\n{text}"}
    - compiler: UD2026.28..
      basis: recorded
      source: the compilers in OpenVINO's Windows wheels
      params: {console: ["[vpux-compiler] {text}"], build_log: "Compiler returned msg:\n{text}"}

- name: tile_rank5_leading_dims
  kind: check
  device: npu
  summary: A Tile or Broadcast above rank 4 has a size or a repeat other than 1 before its last four axes.
  remedy: &tile_remedy Export the upsample as a nearest Resize, or merge the axes that are not repeated.
  failure: &leading_dims
    outcome: rejected
    pass: ConvertShapeTo4D
    message: The dims from range [0, origRank - TARGET_TENSOR_DIM] are not equal to 1
  spans:
    - {compiler: UD2024.24..UD2024.36, basis: source, source: &to_4d "openvinotoolkit/npu_compiler, convert_shape_to_4d.cpp"}
    - {driver: [2408, 3053], compiler_type: driver, basis: reported, source: *yolo}

- name: tile_rank5_after_squeeze
  kind: check
  device: npu
  summary: A Tile or Broadcast is still above rank 4 once its axes of size 1 are dropped.
  remedy: *tile_remedy
  failure: *leading_dims
  spans:
    - {compiler: UD2024.44..UD2025.18, basis: source, source: *to_4d}
