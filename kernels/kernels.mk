# The shipped benchmarks and their tests. They link only libc, libm and pthreads, so that they run on a bare
# GPU host; tools/lib/base is compiled in.
KERNEL_LIBRARY := $(BUILD)/libkernels.a
KERNEL_SOURCES := $(filter-out kernels/serving/%,$(wildcard kernels/*/*.c kernels/*/*/*.c tools/lib/base/*.c))
KERNEL_LIBS := -pthread -lm -ldl
KERNEL_TESTS := $(patsubst tests/kernels/%.c,$(BUILD)/tests/%,$(wildcard tests/kernels/test_*.c))

PROGRAMS += $(BUILD)/bin/kernlap-cpu
TEST_PROGRAMS += $(KERNEL_TESTS) $(BUILD)/tests/wrong-kernels

$(KERNEL_LIBRARY): $(call objects,$(KERNEL_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

# Without this, a change to other code moves a kernel within its cache line, and so changes its time.
$(BUILD)/obj/kernels/%.o: ALIGNMENT := -falign-functions=64 -falign-loops=64

# CODE_PADDING=N moves all of kernlap-cpu's code by whole cache lines, so that a paired run can sample its address.
$(BUILD)/obj/padding-%.o:
	@mkdir -p $(@D)
	@echo '__asm__(".text; .skip 1344 * $*");' | $(CC) -x c -c -o $@ -

$(BUILD)/bin/kernlap-cpu: $(CODE_PADDING:%=$(BUILD)/obj/padding-%.o) $(BUILD)/obj/kernels/kernlap-cpu.o $(KERNEL_LIBRARY)
$(BUILD)/tests/wrong-kernels: $(BUILD)/obj/tests/kernels/wrong-kernels.o $(KERNEL_LIBRARY)
$(KERNEL_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/kernels/%.o $(KERNEL_LIBRARY)
$(KERNEL_TESTS): KERNEL_LIBS += -lcmocka

$(BUILD)/bin/kernlap-cpu $(BUILD)/tests/wrong-kernels $(KERNEL_TESTS):
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ $(KERNEL_LIBS) -o $@

include kernels/gpu.mk
-include tests/kernels/emulator/emulator.mk
