"""The plugin layer, in the manner of OpenVINO. It reaches devices through the driver alone."""
