# The pipeline tools and their unit tests.
TOOL_LIBRARY := $(BUILD)/libkernlap.a
TOOL_LIBS := -lyajl -lyaml -lgit2 -lcurl -ljansson -lpcre2-8 -lunistring -lz -lm
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
TOOL_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))

PROGRAMS += $(TOOLS)
TEST_PROGRAMS += $(TOOL_TESTS)

# Where to look for libraries before the system's. The build folder remembers it, and a change recompiles, because
# one libgit2's headers do not fit another's library.
LIBRARY_PREFIX_NOTE := $(BUILD)/obj/library-prefix
LIBRARY_PREFIX ?= $(shell cat $(LIBRARY_PREFIX_NOTE) 2>/dev/null)
export LIBRARY_PREFIX
ifneq ($(LIBRARY_PREFIX),)
override LIBRARY_PREFIX := $(abspath $(LIBRARY_PREFIX))
override CPPFLAGS += -isystem $(LIBRARY_PREFIX)/include
override LDFLAGS += $(foreach folder,$(wildcard $(LIBRARY_PREFIX)/lib $(LIBRARY_PREFIX)/lib64),-L$(folder) -Wl,-rpath,$(folder))
endif

$(call objects,$(wildcard tools/*.c tools/*/*.c tools/*/*/*.c)): $(LIBRARY_PREFIX_NOTE)
$(LIBRARY_PREFIX_NOTE): FORCE
	@$(if $(LIBRARY_PREFIX),test -d $(LIBRARY_PREFIX)/include || \
		{ echo "LIBRARY_PREFIX: there is no $(LIBRARY_PREFIX)/include" >&2; exit 2; })
	@mkdir -p $(@D)
	@echo '$(LIBRARY_PREFIX)' | cmp -s - $@ || echo '$(LIBRARY_PREFIX)' >$@

# The workflows that `kernlap init` writes call those of this GitHub repository, OWNER/NAME.
REPOSITORY ?= $(shell git remote get-url origin 2>/dev/null | sed -nE 's,\.git/?$$,,; s,^.*github\.com[:/]([[:alnum:]_.-]+/[[:alnum:]_.-]+)/?$$,\1,p')
$(call objects,tools/lib/init/init.c): SOURCE_FLAGS += $(if $(REPOSITORY),-DKERNLAP_REPOSITORY='"$(REPOSITORY)"')

# find-suite looks here, as it does once it is installed.
.PHONY: link-suites
$(BUILD)/bin/find-suite: | link-suites
link-suites:
	@mkdir -p $(BUILD)/share/kernlap
	@test $(BUILD)/share/kernlap/matrix -ef matrix || ln -sfnr matrix $(BUILD)/share/kernlap/matrix

# The assembler includes these, so the compiler's own list of dependencies lacks them.
$(call objects,tools/lib/site/folder.c): $(shell find tools/dashboard/index.html tools/dashboard/page -type f)
$(call objects,tools/lib/init/init.c): $(wildcard tools/lib/init/*.yml)
$(call objects,tools/lib/run/isolation.c): tools/lib/run/python_layer.py
$(call objects,tools/lib/sweep_report/html.c): tools/lib/sweep_report/report.css

$(TOOL_LIBRARY): $(call objects,$(wildcard tools/lib/*/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

# run-shard takes only what needs no library but these, so a runner of another architecture can build it.
$(BUILD)/bin/run-shard: TOOL_LIBS := $(STATIC) -lyaml -ljansson -lpcre2-8 -lunistring -lz -lm
$(BUILD)/bin/run-shard: $(call objects,$(wildcard $(patsubst %,tools/lib/%/*.c,base model results checkout formats pattern judge actions mask yaml suite search run)))
$(filter-out %/run-shard,$(TOOLS)): $(TOOL_LIBRARY)

$(TOOLS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%.o
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -o $@

$(TOOL_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TOOL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ -Wl,--as-needed $(TOOL_LIBS) -lcmocka -o $@
