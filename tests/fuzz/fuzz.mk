# `make fuzz` runs each parser under libFuzzer, which needs clang. `make test` replays the seeds without it.
FUZZ_RUNS ?= 2000
FUZZ_SEED ?= 1
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_INSTRUMENT := -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-recover=all \
  -fno-sanitize-coverage=stack-depth -fsanitize-coverage-ignorelist=tests/fuzz/unsteady.txt

FUZZ_OBJECTS := $(call objects,$(wildcard tests/fuzz/targets/*.c) tests/fuzz/trial.c tests/fuzz/properties.c \
  tests/fuzz/offline.c kernels/serving/completion.c kernels/serving/prompts.c \
  kernels/harness/npy.c kernels/harness/tensor.c kernels/harness/label.c kernels/linattn/shape.c \
  kernels/harness/parallel.c kernels/device/host.c kernels/device/pool.c \
  kernels/gemm/cases.c kernels/ragged/budget.c kernels/ragged/phase.c kernels/ragged/routing.c)

TEST_PROGRAMS += $(BUILD)/tests/fuzz-replay

$(BUILD)/tests/fuzz-replay: $(call objects,tests/fuzz/replay.c)
$(BUILD)/tests/fuzzer: $(call objects,tests/fuzz/fuzzer.c tests/fuzz/mutate.c)
$(BUILD)/tests/fuzzer: FUZZ_ENGINE := -fsanitize=fuzzer

# offline.c stands in for all of libcurl but its URL parser, and libgit2 is not linked, so no input can open a connection.
$(BUILD)/tests/fuzz-replay $(BUILD)/tests/fuzzer: $(FUZZ_OBJECTS) $(TOOL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $(FUZZ_ENGINE) $(filter %.o,$^) $(TOOL_LIBRARY) -Wl,--wrap=clock_sleep,--wrap=date_now,--wrap=hash_unique \
	  -lcurl -lyaml -lyajl -ljansson -lpcre2-8 -lunistring -lz -lm -pthread -o $@

.PHONY: fuzz fuzz-coverage
fuzz:
	@$(MAKE) $(parallel) -s BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' INSTRUMENT='$(FUZZ_INSTRUMENT)' \
	  $(FUZZ_BUILD)/tests/fuzzer >/dev/null
	@JOBS=$(JOBS) tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_RUNS) $(FUZZ_SEED) $(FUZZ_TARGETS)

fuzz-coverage:
	@$(MAKE) $(parallel) -s BUILD=$(FUZZ_BUILD)/coverage CC=clang CFLAGS= \
	  INSTRUMENT='-fprofile-instr-generate -fcoverage-mapping' $(FUZZ_BUILD)/coverage/tests/fuzz-replay >/dev/null
	@tests/fuzz/coverage $(FUZZ_BUILD)
