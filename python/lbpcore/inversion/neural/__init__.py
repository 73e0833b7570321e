"""The neural inverter: its network, its training and its ONNX file."""
