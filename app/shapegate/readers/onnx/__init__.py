"""Reads ONNX. Importing this package does not import `onnx`; `model` does."""

from shapegate.readers.operands import JsonSyntax

JSON_SYNTAX = JsonSyntax()
