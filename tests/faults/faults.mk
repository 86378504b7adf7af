# Kills, full disks and dropped connections. `make test` tries a sample of the points, and this target all.
.PHONY: test-faults
TEST_PROGRAMS += $(BUILD)/tests/inject-fault

$(BUILD)/tests/inject-fault: $(call objects,tests/faults/inject-fault.c)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -pthread -o $@

test-faults:
	@$(MAKE) $(parallel) tools $(BUILD)/tests/inject-fault
	@KERNLAP_FAULTS=all tests/run $(BUILD) --only faults
