"""Picks, from a recorded stack, the frame that the user wrote."""

import re
from collections.abc import Iterable

from shapegate.core.diagnostics import Location

_LIBRARY = re.compile(
    r"(?:site|dist)-packages/|/lib/python\d|^<"
    r"|(?:^|/)(?:jax|jaxlib|flax|optax|keras|tensorflow)/(?:_?src|python|linen|nnx|core)/"
    r"|(?:^|/)(?:torch/(?:nn|fx|onnx|export|utils|_\w+)|torch_mlir|onnxscript)/"
)


def users_frame(innermost_first: Iterable[Location]) -> Location | None:
    """The innermost frame outside any library, or else the innermost."""
    innermost = None
    for frame in innermost_first:
        if not _LIBRARY.search(frame.file.replace("\\", "/")):
            return frame
        innermost = innermost or frame
    return innermost
