"""How each release of OpenVINO reads ONNX, against what xpusim predicts."""
