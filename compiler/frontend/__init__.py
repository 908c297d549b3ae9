"""Reads ONNX and OpenVINO IR into graphs, leaving large weights where they are."""
