"""Where networks run: torch devices, and ONNX Runtime with its exported graphs."""
