#!/bin/sh
curl --silent --show-error --fail-with-body --data-binary @model.mlir \
  "${SHAPEGATE_URL:-http://127.0.0.1:8000}/v1/file/check?name=model.mlir&format=text&fail_on=error"
