# The pipeline tools and their unit tests.
TOOL_LIBRARY := $(BUILD)/libkernlap.a
TOOL_LIBS := -lyaml -lgit2 -ljansson -lm
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
TOOL_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))

PROGRAMS += $(TOOLS)
TEST_PROGRAMS += $(TOOL_TESTS)

$(TOOL_LIBRARY): $(call objects,$(wildcard tools/lib/*/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/run-shard: TOOL_LIBS := $(STATIC) -ljansson -lm

$(TOOLS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(TOOL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -o $@

$(TOOL_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TOOL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -lcmocka -o $@
