# The collectives are programs of their own, so that the other benchmarks need neither MPI nor NCCL. Each is left
# out where its libraries are missing.
COLLECTIVES := kernels/collectives
COLLECTIVES_STAND_INS := tests/kernels/collectives
RAGGED_KERNELS := $(wildcard kernels/ragged/gpu/*.cu)

# Open MPI and OpenBLAS. Theirs are system headers, whose warnings are not ours.
MPICC ?= mpicc
MPI_INCLUDES := $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs 2>/dev/null))
MPI_LIBS = $(shell $(MPICC) --showme:link) -lopenblas
MPI_OBJECTS := $(call objects,$(wildcard $(COLLECTIVES)/cpu/mpi/*.c))
$(MPI_OBJECTS) lint: SOURCE_FLAGS += $(MPI_INCLUDES)

HAS_MPI_AND_OPENBLAS := $(if $(MPI_INCLUDES),$(shell $(CC) $(CPPFLAGS) $(MPI_INCLUDES) -include mpi.h \
	-include cblas.h -E -x c /dev/null 2>/dev/null | grep -m1 -o openblas_get_corename))
ifneq ($(HAS_MPI_AND_OPENBLAS),)
PROGRAMS += $(BUILD)/bin/kernlap-collectives-cpu
else
COLLECTIVES_LEFT_OUT += "kernlap-collectives-cpu is left out: it needs Open MPI and OpenBLAS."
endif

$(BUILD)/bin/kernlap-collectives-cpu: $(MPI_OBJECTS) $(KERNEL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ $(MPI_LIBS) $(KERNEL_LIBS) -o $@

# NCCL and cuBLAS, or RCCL and hipBLAS: beside the compiler, or the system's.
COLLECTIVES_GPU_MAIN := $(call objects,$(COLLECTIVES)/gpu/libraries/main.c)
COLLECTIVES_GPU_SOURCES := kernels/device/gpu/runtime.cu $(wildcard $(COLLECTIVES)/gpu/*.cu $(COLLECTIVES)/gpu/libraries/*.cu)
cuda_COLLECTIVES_LIBRARIES := nccl cublas
hip_COLLECTIVES_LIBRARIES := rccl hipblas
cuda_COLLECTIVES_NEED := NCCL and cuBLAS
hip_COLLECTIVES_NEED := RCCL and hipBLAS

define collectives_gpu_program
$(1)_HAS_COLLECTIVES = $$(call toolkit,$(1),has $($(1)_COLLECTIVES_LIBRARIES))
$(1)_COLLECTIVES_LIBS = $$(call toolkit,$(1),link $($(1)_COLLECTIVES_LIBRARIES))

$(BUILD)/bin/kernlap-collectives-$(1): $(COLLECTIVES_GPU_MAIN) $(KERNEL_LIBRARY) \
		$(patsubst %.cu,$(BUILD)/obj/$(1)/%.o,$(COLLECTIVES_GPU_SOURCES) $(RAGGED_KERNELS) \
			kernels/device/gpu/$(1)/partition.cu)
	@mkdir -p $$(@D)
	@echo "  link  $$@"
	@$$($(1)_COMPILER) $$($(1)_TARGETS) $$(filter %.o,$$^) -L$(BUILD) -lkernels $$($(1)_COLLECTIVES_LIBS) \
		-lpthread -lm -o $$@
endef
$(foreach backend,cuda hip,$(eval $(call collectives_gpu_program,$(backend))))

COLLECTIVES_BACKENDS := $(foreach backend,$(CHOSEN_BACKENDS),$(if $($(backend)_HAS_COLLECTIVES),$(backend)))
GPU_PROGRAMS += $(COLLECTIVES_BACKENDS:%=$(BUILD)/bin/kernlap-collectives-%)
COLLECTIVES_LEFT_OUT += $(foreach backend,$(filter-out $(COLLECTIVES_BACKENDS),$(CHOSEN_BACKENDS)),\
	"kernlap-collectives-$(backend) is left out: it needs $($(backend)_COLLECTIVES_NEED).")

.PHONY: collectives-left-out
all benchmarks: collectives-left-out
collectives-left-out:
	@$(if $(strip $(COLLECTIVES_LEFT_OUT)),printf '%s\n' $(COLLECTIVES_LEFT_OUT) >&2,:)

# `make gpu-compile-check` builds both. It has only the headers of AMD's libraries, so it links the tests' stand-ins.
STAND_IN_LIBRARIES := $(call objects,$(COLLECTIVES_STAND_INS)/libraries.c)
ifdef KEEP_GPU_CODE
$(BUILD)/bin/kernlap-cuda: | $(BUILD)/bin/kernlap-collectives-cuda
$(BUILD)/bin/kernlap-hip: | $(BUILD)/bin/kernlap-collectives-hip
$(BUILD)/bin/kernlap-collectives-hip: $(STAND_IN_LIBRARIES)
hip_COLLECTIVES_LIBS =
endif

# The GPU program once more, on the emulator and the stand-ins.
TEST_PROGRAMS += $(BUILD)/tests/emulated-collectives

$(BUILD)/obj/emulated-collectives/%.o: %.cu $(COLLECTIVES)/collectives.mk
	@mkdir -p $(@D)
	@echo "  c++   $< (stand-in libraries)"
	@$(subst vendor_emulated,vendor_with_streams,$(EMULATE)) -I$(COLLECTIVES_STAND_INS) -DEMULATED_LANES=64 -c $< -o $@

$(BUILD)/tests/emulated-collectives: $(COLLECTIVES_GPU_MAIN) $(STAND_IN_LIBRARIES) $(EMULATOR_OBJECTS) \
		$(patsubst %.cu,$(BUILD)/obj/emulated-collectives/%.o,$(COLLECTIVES_GPU_SOURCES) $(RAGGED_KERNELS) \
			$(EMULATOR)/partition.cu) $(KERNEL_LIBRARY)
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(EMULATOR_CXX) $(INSTRUMENT) $(LDFLAGS) $^ $(KERNEL_LIBS) -o $@
