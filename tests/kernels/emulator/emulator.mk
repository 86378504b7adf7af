# The GPU programs once more, built by the C++ compiler to run on the CPU, with warps of 32 and of 64 lanes.
EMULATOR := tests/kernels/emulator
EMULATOR_OBJECTS := $(call objects,$(wildcard $(EMULATOR)/*.c))
EMULATED_LANES := 32 64
# A .cu file in this folder stands in for a benchmark's calls to a vendor's library.
EMULATED_SOURCES := $(GPU_SOURCES) $(wildcard $(EMULATOR)/*.cu)

# One program must not mix two compilers' sanitizers.
EMULATOR_CXX ?= $(if $(findstring clang,$(CC)),$(subst clang,clang++,$(CC)),$(CXX))
# -Og, because the kernels take longer to build than to run.
EMULATE = $(EMULATOR_CXX) -x c++ $(GPU_SOURCE_FLAGS) -I$(EMULATOR) -DGPU_VENDOR_HEADER='"vendor_emulated.cuh"' \
	-Wall -Wextra -Wshadow $(WERROR) $(INSTRUMENT) -Og -g1 -fno-strict-aliasing -fno-exceptions -MMD -MP

define emulated_programs
$(BUILD)/obj/emulated-$(1)/%.o: %.cu $(EMULATOR)/emulator.mk
	@mkdir -p $$(@D)
	@echo "  c++   $$< ($(1) lanes)"
	@$$(EMULATE) -DEMULATED_LANES=$(1) -c $$< -o $$@

$(BUILD)/tests/emulated-gpu-$(1): $(GPU_MAIN) $(EMULATED_SOURCES:%.cu=$(BUILD)/obj/emulated-$(1)/%.o)
$(BUILD)/tests/planted-faults-$(1): $(BUILD)/obj/emulated-$(1)/tests/kernels/planted-faults.o
EMULATED_PROGRAMS += $(BUILD)/tests/emulated-gpu-$(1) $(BUILD)/tests/planted-faults-$(1)
endef
$(foreach lanes,$(EMULATED_LANES),$(eval $(call emulated_programs,$(lanes))))

EMULATED_PROGRAMS += $(BUILD)/tests/wrong-ragged
$(BUILD)/tests/wrong-ragged: $(BUILD)/obj/tests/kernels/wrong-ragged.o \
	$(addprefix $(BUILD)/obj/emulated-32/,kernels/device/gpu/runtime.o kernels/ragged/gpu/move.o $(EMULATOR)/partition.o)

TEST_PROGRAMS += $(EMULATED_PROGRAMS)

$(EMULATED_PROGRAMS): $(EMULATOR_OBJECTS) $(KERNEL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(EMULATOR_CXX) $(INSTRUMENT) $(LDFLAGS) $(filter %.o,$^) $(KERNEL_LIBRARY) $(KERNEL_LIBS) -o $@

TEST_PROGRAMS += $(BUILD)/tests/mocks/libhipblas.so.3
$(BUILD)/tests/mocks/libhipblas.so.3: tests/kernels/mock-hipblas.c kernels/gemm/format.c kernels/gemm/format.h \
		kernels/gemm/gpu/hip/hipblas.h
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) -O1 -shared -fPIC $(filter %.c,$^) -lm -o $@
