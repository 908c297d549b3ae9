"""The GPU back end, modelled on OpenVINO's GPU plugin."""
