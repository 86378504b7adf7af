# kernlap-models is one file, so that it can be copied like the other programs: the launcher, and after it the
# Python sources. Building it needs no Python.
MODEL_SOURCES := kernels/models/loader.py $(sort $(wildcard kernels/models/kernlap_models/*.py))

PROGRAMS += $(BUILD)/bin/kernlap-models

$(BUILD)/bin/kernlap-models: kernels/models/launcher $(MODEL_SOURCES) kernels/scripts/pack-models Makefile
	@mkdir -p $(@D)
	@echo "  pack  $@"
	@kernels/scripts/pack-models $@ $(VERSION) $(MODEL_SOURCES)
