# `make` builds the tools into build/bin. `make help` lists the other targets.
VERSION := 0.2.0
BUILD ?= build
JOBS ?= $(shell nproc)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -DKERNLAP_VERSION='"$(VERSION)"' -Itools/lib -Ikernels

ifdef SANITIZE
INSTRUMENT := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
else
# run-shard travels to runners and containers that have none of our libraries.
STATIC ?= -static
endif

COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) $(INSTRUMENT) $(ALIGNMENT) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(INSTRUMENT) $(CFLAGS) $(LDFLAGS)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help setup demo test test-programs test-workflows test-dashboard tools runner benchmarks lint format clean

# The included files add to PROGRAMS and TEST_PROGRAMS.
include tools/tools.mk
include kernels/kernels.mk
include $(wildcard kernels/*/*.mk)
include $(wildcard tools/*/*.mk tests/*/*.mk)

all: $(PROGRAMS)
tools: $(TOOLS)
runner: $(BUILD)/bin/run-shard
benchmarks: $(filter $(BUILD)/bin/kernlap-%,$(PROGRAMS))
test-programs: $(PROGRAMS) $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  cc    $<"
	@$(COMPILE) -c $< -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

help:
	@printf '%-24s%s\n' \
	  "make" "build the tools into $(BUILD)/bin" \
	  "make setup" "install the missing Debian or Ubuntu packages" \
	  "make demo" "run the linear-attention suite on the CPU, from plan to dashboard" \
	  "make test" "run the tests under ASan and UBSan; TESTS=store runs those with that name" \
	  "make install" "install in PREFIX, by default /usr/local; make uninstall undoes it" \
	  "make dist, make deb" "make a binary tarball, or a Debian package, in $(BUILD)" \
	  "make bench" "measure the manual's figures" \
	  "make gpu-check" "on a GPU host: build, verify and time the GPU benchmarks" \
	  "make clean" "remove $(BUILD)"
	@echo "docs/contributing.md has the linters and the other tests."

setup:
	@tools/scripts/install-packages

# In `make -j setup test`, nothing may be compiled before its headers are installed.
all demo test: | $(filter setup,$(MAKECMDGOALS))
parallel = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

demo:
	@$(MAKE) $(parallel) all
	@tools/scripts/demo $(BUILD)

test:
	@$(MAKE) $(parallel) BUILD=$(BUILD)/sanitize SANITIZE=1 test-programs
	@tests/run $(BUILD)/sanitize $(if $(TESTS),-k '$(TESTS)')

test-workflows:
	@$(MAKE) $(parallel) tools $(BUILD)/bin/kernlap-cpu
	@tests/workflows/run $(BUILD)

test-dashboard:
	@$(MAKE) $(parallel) tools
	@tests/run $(BUILD) --only dashboard

lint:
	@tools/scripts/lint $(SOURCE_FLAGS)

format:
	find tools kernels tests \( -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' \) -exec clang-format -i {} +
	ruff format tests matrix kernels tools/lib
	tools/scripts/lint-page format
	tools/scripts/lint-action format

clean:
	rm -rf $(BUILD)
