"""Turns JSON, MLIR text, ONNX models and TT-NN printouts into the ops of `core.ops`."""
