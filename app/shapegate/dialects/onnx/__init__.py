"""The onnx dialect."""

from shapegate.core.ops import OpDefinition

OPS: dict[str, OpDefinition] = {}
