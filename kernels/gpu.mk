# kernlap-cuda and kernlap-hip: every .cu file, built by the vendor's compiler and linked with the C harness.
GPU_SOURCES := $(wildcard kernels/*/gpu/*.cu)
GPU_SOURCE_FLAGS := -std=c++17 -Itools/lib -Ikernels
GPU_MAIN := $(BUILD)/obj/kernels/kernlap-gpu.o

# The toolkits do not put themselves on PATH.
find_compiler = $(shell PATH="$$PATH:$(2)/bin" && command -v $(1))
NVCC ?= $(call find_compiler,nvcc,$(or $(CUDA_HOME),/usr/local/cuda))
HIPCC ?= $(call find_compiler,hipcc,$(or $(ROCM_PATH),/opt/rocm))

# What `make` builds beside kernlap-cpu: cuda, hip, both, or none.
GPU_BACKENDS ?= $(if $(SANITIZE),none,$(if $(NVCC),cuda) $(if $(HIPCC),hip))
demo lint test test-workflows: export GPU_BACKENDS := none

# This host's own GPUs. Without any, it is the oldest architecture that the kernels suit.
CUDA_ARCHS ?= $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
	grep -Ex '([89]|[1-9][0-9])\.[0-9]' | tr -d . | sort -nu),80)
HIP_ARCHS ?= $(or $(shell test -e /dev/kfd && "$(dir $(HIPCC))rocm_agent_enumerator" 2>/dev/null | \
	grep -Eo '^gfx9(0a|[4-9][0-9a-f])' | sort -u),gfx90a)

# The PTX lets the driver compile the kernels for a GPU that is newer than any of these.
OLDEST_PTX = compute_$(patsubst %a,%,$(firstword $(CUDA_ARCHS)))
cuda_TARGETS = $(foreach arch,$(CUDA_ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch)) \
	-gencode=arch=$(OLDEST_PTX),code=$(OLDEST_PTX)
hip_TARGETS = $(HIP_ARCHS:%=--offload-arch=%)
cuda_COMPILER = $(or $(NVCC),$(error nvcc was not found; install the CUDA toolkit, or set NVCC))
hip_COMPILER = $(or $(HIPCC),$(error hipcc was not found; install ROCm, or set HIPCC))
cuda_FLAGS = -O3 -lineinfo $(if $(WERROR),--Werror=all-warnings)
# clang 15's SLP vectoriser runs for over ten minutes on the unrolled triangles of unfold.cu.
hip_FLAGS = -O3 -fno-slp-vectorize -Wall -Wextra -Wno-unused-command-line-argument $(WERROR)

# With KEEP_GPU_CODE, each object has its assembly beside it, and what the compiler said of it.
ifdef KEEP_GPU_CODE
cuda_KEEP = --keep --keep-dir $(@D) --resource-usage 2>$(@:.o=.log) || { cat $(@:.o=.log) >&2; exit 1; }
hip_KEEP = -save-temps=obj
endif

.PHONY: backends gpu-check gpu-compile-check FORCE

# A benchmark that calls a vendor's library keeps those calls in its gpu/cuda/ and gpu/hip/, and adds the library
# to cuda_LIBS and hip_LIBS.
define gpu_program
$(BUILD)/obj/$(1)/command: FORCE
	@mkdir -p $$(@D)
	@echo '$$($(1)_COMPILER) $$($(1)_TARGETS) $$($(1)_FLAGS)' >$$@.new
	@if cmp -s $$@.new $$@; then rm $$@.new; else mv $$@.new $$@; fi

$(BUILD)/obj/$(1)/%.o: %.cu $(BUILD)/obj/$(1)/command
	@mkdir -p $$(@D)
	@printf '  %-5s %s\n' $(1) $$<
	@$$($(1)_COMPILER) $$($(1)_TARGETS) $$($(1)_FLAGS) $(GPU_SOURCE_FLAGS) -MMD -MP -MF $$(@:.o=.d) \
		-c $$< -o $$@ $$($(1)_KEEP)

$(BUILD)/bin/kernlap-$(1): $(GPU_MAIN) $(KERNEL_LIBRARY) \
		$(patsubst %.cu,$(BUILD)/obj/$(1)/%.o,$(GPU_SOURCES) $(wildcard kernels/*/gpu/$(1)/*.cu))
	@mkdir -p $$(@D)
	@echo "  link  $$@"
	@$$($(1)_COMPILER) $$($(1)_TARGETS) $$(filter %.o,$$^) -L$(BUILD) -lkernels $$($(1)_LIBS) -lpthread -lm -ldl -o $$@
endef
$(foreach backend,cuda hip,$(eval $(call gpu_program,$(backend))))

ifneq ($(filter-out cuda hip none,$(GPU_BACKENDS)),)
$(error GPU_BACKENDS is "$(GPU_BACKENDS)", but takes only cuda, hip or none)
endif
CHOSEN_BACKENDS := $(filter cuda hip,$(GPU_BACKENDS))
GPU_PROGRAMS := $(CHOSEN_BACKENDS:%=$(BUILD)/bin/kernlap-%)

# backend_state(back end, its architectures, its compiler's name, and path)
backend_state = $(if $(filter $(1),$(CHOSEN_BACKENDS)),built for $(2),not built: $(if $(4),not in GPU_BACKENDS,no $(3)))

# The vendors' compilers are slow, so they get every core even from a plain `make`.
all benchmarks: backends
backends: $(BUILD)/bin/kernlap-cpu
	$(if $(GPU_PROGRAMS),+@$(MAKE) -s $(parallel) $(GPU_PROGRAMS))
	@echo "kernlap-cpu   built"
	@echo "kernlap-cuda  $(call backend_state,cuda,$(CUDA_ARCHS:%=sm_%),nvcc,$(NVCC))"
	@echo "kernlap-hip   $(call backend_state,hip,$(HIP_ARCHS),hipcc,$(HIPCC))"

CHECKED_PROGRAM = $(or $(firstword $(GPU_PROGRAMS)),$(error gpu-check needs nvcc or hipcc, and GPU_BACKENDS to allow it))
gpu-check:
	@$(MAKE) $(parallel) $(CHECKED_PROGRAM) $(BUILD)/bin/kernlap-models
	@kernels/scripts/gpu-check $(CHECKED_PROGRAM) $(wildcard kernels/*/gpu/checks)

COMPILE_CHECK := $(BUILD)/gpu-compile-check
gpu-compile-check:
	@$(MAKE) $(parallel) BUILD=$(COMPILE_CHECK) KEEP_GPU_CODE=1 WERROR=-Werror CUDA_ARCHS="80 90a 100" \
		HIP_ARCHS=gfx90a $(COMPILE_CHECK)/bin/kernlap-cuda $(COMPILE_CHECK)/bin/kernlap-hip
	@kernels/scripts/inspect-gpu-code $(COMPILE_CHECK)/obj "sm_80 sm_90a sm_100 gfx90a" $(GPU_SOURCES)
