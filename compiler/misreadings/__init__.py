"""ONNX nodes that OpenVINO misreads or refuses, and other spellings that it reads right."""
