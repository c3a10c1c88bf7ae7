"""What is particular to each dialect. To add one, write its module and list it here."""

from shapegate.core.ops import OpDefinition
from shapegate.dialects import onnx, stablehlo, tensor, tm_tensor, tosa, ttnn

OPS: dict[str, OpDefinition] = {
    name: definition
    for dialect in (tensor, tosa, ttnn, stablehlo, tm_tensor, onnx)
    for name, definition in dialect.OPS.items()
}
