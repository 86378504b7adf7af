# A small program with subcommands, for test_subcommands.py.
TEST_PROGRAMS += $(BUILD)/tests/kitchen

$(BUILD)/tests/kitchen: $(call objects,tests/scenarios/kitchen.c $(wildcard tools/lib/base/*.c))
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -lm -o $@
