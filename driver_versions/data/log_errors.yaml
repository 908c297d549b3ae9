# Errors that `explain` knows by their text, but that no check predicts from a model. The form is
# that of a behaviours file. A span without conditions means that the releases are not known. The
# outcome `unknown` marks a text that names no cause; it is shown only if nothing else matches.
# Where a rule has the same text as an entry here, the rule is named only if the model confirms it.

- name: duplicated_location_names
  kind: check
  device: npu
  summary: Two operations end up with the same name after the compiler's own rewrites, and its
    location verifier stops. The model's names need not be at fault.
  remedy: Update the driver and OpenVINO together. The bundled compilers ignore the option
    verify-locations, so the check cannot be switched off there.
  failure:
    outcome: rejected
    message: Found {count} duplicated names after full verification
    log: [Failed Pass StopLocationVerifierPass, SetupLocationVerifier]
  spans:
    - compiler: UD2024.24..
      basis: source
      source: openvinotoolkit/npu_compiler, locations_verifier.cpp

- name: negative_weight_scales
  kind: check
  device: npu
  summary: The pass that removes negative quantisation scales cannot rewrite a weight's
    dequantisation. Seen with a compressed Qwen2 7B under OpenVINO 2024.5.
  remedy: No cure is reported. Try a newer driver, or compress the weights in another mode.
  failure:
    outcome: rejected
    pass: HandleFakeQuantHasNegativeScales
    message: Failed Pass HandleFakeQuantHasNegativeScales
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/28119"}

- name: unresolved_materialization
  kind: check
  device: npu
  summary: A rewrite leaves two operations that disagree about the type of the tensor between them.
    Reported for a residual Add of Swin-Large on Meteor Lake, with Linux drivers 1.10.0 and 1.24.0.
  remedy: No cure is reported, and NPU_TILES=1 did not help. Try another compiler, or the GPU.
  failure:
    outcome: rejected
    message: failed to legalize unresolved materialization
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/37265"}

- name: weightless_cache_out_of_bounds
  kind: check
  device: npu
  summary: The compiler reads past the end of a constant. Seen with weightless caching of an int8
    Whisper, on all four NPU platforms.
  remedy: Compile without weightless caching.
  failure: {outcome: rejected, message: Out-of-bound access in ContentRangeBase}
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/35871"}

- name: grouped_weights_lose_channels
  kind: check
  device: npu
  summary: A MatMul with asymmetric int4 weights in groups becomes a convolution with no channels.
    Seen with Qwen3 on Lunar Lake, driver 32.0.100.4514 and OpenVINO 2026.0.
  remedy: Export the weights symmetric, or channel-wise.
  failure:
    outcome: crashes
    message: "Channels count of input tensor shape and filter shape must be the same: 0 != {group}"
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/34450"}

- name: blob_and_loader_differ
  kind: runtime
  device: npu
  summary: The compiler and the loader come from different driver releases, so the loader refuses
    the blob. Seen on Linux with mixed packages and in containers.
  remedy: Install the compiler, Level Zero and firmware packages of one driver release, inside the
    container too, and delete cached blobs.
  failure:
    outcome: rejected
    stage: load
    message: MAPPED_INFERENCE_VERSION is NOT compatible with the ELF
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/23819"}

- name: level_zero_backend_missing
  kind: runtime
  device: npu
  summary: The plugin could not open the driver. Seen from Linux 1.16.0 on, which renamed the
    driver's library, where an old libze_intel_vpu or Level Zero loader stayed behind.
  remedy: Remove stale libze_intel_vpu and Level Zero libraries, and install the driver again.
  failure:
    outcome: rejected
    stage: load
    message: NPU Compiler Adapter must be used with LEVEL0 backend
  spans:
    - {basis: reported, source: "https://github.com/intel/linux-npu-driver/issues/107"}

- name: platform_not_detected
  kind: runtime
  device: npu
  summary: The plugin did not recognise the NPU, and gave the compiler no platform.
  remedy: Set NPU_PLATFORM (3720, 4000 or 5010), or use an OpenVINO that is newer than the processor.
  failure: {outcome: rejected, message: "Unsupported platform: 'AUTO_DETECT'"}
  spans:
    - {basis: reported, source: "https://github.com/aweussom/NoLlama/pull/34"}

- name: compilation_failed
  kind: check
  device: npu
  summary: The driver returns this for any failed compilation. The cause is printed to the console,
    not into the exception.
  remedy: Capture standard output and standard error with LOG_LEVEL=LOG_ERROR, or give the model to
    `xpusim matrix`.
  failure:
    outcome: unknown
    message: ZE_RESULT_ERROR_INVALID_ARGUMENT
    log:
      - "pfnCreate2 result: ZE_RESULT_ERROR_UNKNOWN"
      - "result: 0x78000004"
      - Compilation failed
      - Failed to create executable
      - "Failed to compile network. Error code"
      - Failed to compile. No more devices are left
      - Windows Error 0xe06d7363
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/27733"}

- name: internal_error
  kind: check
  device: npu
  summary: The compiler prints this for many faults.
  remedy: The line before it often names the cause; otherwise give the model with --model.
  failure:
    outcome: unknown
    message: "LLVM ERROR: Failed to infer result type(s)"
    log: [Bad optional access]
  spans:
    - {basis: recorded, source: the compilers in OpenVINO's Windows wheels}

- name: inference_failed
  kind: runtime
  device: npu
  summary: The model compiled, and the device then hung or was reset. The text is the same for every
    cause.
  remedy: Update the driver and OpenVINO together; on Linux, read the intel_vpu lines of dmesg.
  failure:
    outcome: unknown
    stage: inference
    message: ZE_RESULT_ERROR_DEVICE_LOST
    log: ["zeFenceHostSynchronize result: ZE_RESULT_ERROR_UNKNOWN"]
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/27099"}

- name: gpu_program_build_failed
  kind: check
  device: gpu
  summary: The GPU plugin returns this for any failed compilation.
  remedy: Look for the cause in the lines after it, or give the model to `xpusim matrix` with a GPU.
  failure: {outcome: unknown, message: ProgramBuilder build failed}
  spans:
    - {basis: reported, source: "https://github.com/openvinotoolkit/openvino/issues/30977"}
