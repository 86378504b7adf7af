# The pipeline tools and their unit tests.
TOOL_LIBRARY := $(BUILD)/libkernlap.a
TOOL_LIBS := -lyaml -lgit2 -lcurl -ljansson -lz -lm
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
TOOL_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))

PROGRAMS += $(TOOLS)
TEST_PROGRAMS += $(TOOL_TESTS)

$(TOOL_LIBRARY): $(call objects,$(wildcard tools/lib/*/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

# run-shard takes only what needs no library but jansson and zlib, so a runner of another architecture can build it.
$(BUILD)/bin/run-shard: TOOL_LIBS := $(STATIC) -ljansson -lz -lm
$(BUILD)/bin/run-shard: $(call objects,$(wildcard $(patsubst %,tools/lib/%/*.c,base model formats judge actions run)))
$(filter-out %/run-shard,$(TOOLS)): $(TOOL_LIBRARY)

$(TOOLS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%.o
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -o $@

$(TOOL_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TOOL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -lcmocka -o $@
