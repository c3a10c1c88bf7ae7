- id: shapegate
  name: Shapegate
  description: Checks the concat and scatter ops in MLIR and ONNX files.
  entry: shapegate check
  language: python
  files: \.(mlir|mlirbc|onnx)(\.gz)?$
  require_serial: true
