"""Reads MLIR text, parsing only the concats and scatters and what their indices come from."""
