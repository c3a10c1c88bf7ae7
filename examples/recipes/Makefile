MODELS := $(wildcard *.mlir *.onnx)

.PHONY: check
check: $(MODELS:%=%.checked)

%.checked: %
	shapegate check $<
	@touch $@
