"""StableHLO's concatenate and scatter, and MHLO's. C-numbers are the specification's."""

from shapegate.core.ops import OpDefinition
from shapegate.dialects.stablehlo.concatenate import concatenate
from shapegate.dialects.stablehlo.scatter import scatter

_CONCATENATE = OpDefinition(concatenate, axis_attribute="dimension")
_SCATTER = OpDefinition(scatter, operand_roles=("data", "indices", "updates"))

OPS = {
    "stablehlo.concatenate": _CONCATENATE,
    "stablehlo.scatter": _SCATTER,
    "mhlo.concatenate": _CONCATENATE,
    "mhlo.scatter": _SCATTER,
}
