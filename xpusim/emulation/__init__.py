"""An emulated NPU for unmodified OpenVINO programs: `xpusim exec` and `emulated_npu`."""
