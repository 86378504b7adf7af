# kernlap-cuda and kernlap-hip: every .cu file, built by the vendor's compiler and linked with the C harness.
# Where there is no make, kernels/scripts/build-gpu reads these first variables, so they must stay plain lists.
GPU_SOURCES := $(wildcard kernels/*/gpu/*.cu)
cuda_SOURCES := $(wildcard kernels/*/gpu/cuda/*.cu)
hip_SOURCES := $(wildcard kernels/*/gpu/hip/*.cu)
GPU_SOURCE_FLAGS := -std=c++17 -Itools/lib -Ikernels
GPU_SYSTEM_LIBS := -lpthread -lm -ldl
cuda_FLAGS := -O3 -lineinfo
# clang 15's SLP vectoriser runs for over ten minutes on the unrolled triangles of unfold.cu.
hip_FLAGS := -O3 -fno-slp-vectorize -Wall -Wextra -Wno-unused-command-line-argument

GPU_MAIN := $(BUILD)/obj/kernels/kernlap-gpu.o
cuda_WERROR = $(if $(WERROR),--Werror=all-warnings)
hip_WERROR = $(WERROR)

# once(variable, value): for an answer that takes a process to find. It is found when first needed, and then kept.
once = $(eval $(1) := $$(2))$($(1))
# toolkit(back end, question, more of its environment)
toolkit = $(shell $(3) NVCC='$(NVCC)' HIPCC='$(HIPCC)' kernels/scripts/gpu-toolkit $(1) $(2))

NVCC ?= $(call once,NVCC,$(shell CUDA_HOME='$(CUDA_HOME)' kernels/scripts/gpu-toolkit cuda compiler))
HIPCC ?= $(call once,HIPCC,$(shell ROCM_PATH='$(ROCM_PATH)' kernels/scripts/gpu-toolkit hip compiler))

# This host's own GPUs. Without any, those of matrix/platforms.yml that the compiler knows.
CUDA_ARCHS ?= $(call once,CUDA_ARCHS,$(call toolkit,cuda,architectures))
HIP_ARCHS ?= $(call once,HIP_ARCHS,$(call toolkit,hip,architectures))
cuda_TARGETS = $(call once,cuda_TARGETS,$(call toolkit,cuda,targets,CUDA_ARCHS='$(CUDA_ARCHS)'))
hip_TARGETS = $(call once,hip_TARGETS,$(call toolkit,hip,targets,HIP_ARCHS='$(HIP_ARCHS)'))
cuda_COMPILER = $(or $(NVCC),$(error nvcc was not found; install the CUDA toolkit, or set NVCC))
hip_COMPILER = $(or $(HIPCC),$(error hipcc was not found; install ROCm, or set HIPCC))

# What `make` builds beside kernlap-cpu: cuda, hip, both, or none.
GPU_BACKENDS ?= $(if $(SANITIZE),none,$(and $(NVCC),$(CUDA_ARCHS),cuda) $(and $(HIPCC),$(HIP_ARCHS),hip))
demo lint test test-workflows: export GPU_BACKENDS := none

# With KEEP_GPU_CODE, each of nvcc's objects has its assembly beside it, and what the compiler said of it.
ifdef KEEP_GPU_CODE
cuda_KEEP = --keep --keep-dir $(@D) --resource-usage 2>$(@:.o=.log) || { cat $(@:.o=.log) >&2; exit 1; }
endif

.PHONY: backends gpu-check gpu-compile-check FORCE

# A benchmark that calls a vendor's library keeps those calls in its gpu/cuda/ and gpu/hip/, and adds the library
# to cuda_LIBRARIES or hip_LIBRARIES, by its name in kernels/scripts/gpu-toolkit.
define gpu_program
$(1)_INCLUDES = $$(call once,$(1)_INCLUDES,$$(call toolkit,$(1),include $$($(1)_LIBRARIES) $$($(1)_COLLECTIVES_LIBRARIES)))
$(1)_COMPILE = $$($(1)_COMPILER) $$($(1)_TARGETS) $$($(1)_FLAGS) $(GPU_SOURCE_FLAGS) $$($(1)_INCLUDES) $$($(1)_WERROR)

$(BUILD)/obj/$(1)/command: FORCE
	@mkdir -p $$(@D)
	@echo '$$($(1)_COMPILE)' >$$@.new
	@if cmp -s $$@.new $$@; then rm $$@.new; else mv $$@.new $$@; fi

$(BUILD)/obj/$(1)/%.o: %.cu $(BUILD)/obj/$(1)/command
	@mkdir -p $$(@D)
	@printf '  %-5s %s\n' $(1) $$<
	@$$($(1)_COMPILE) -MMD -MP -MF $$(@:.o=.d) -c $$< -o $$@ $$($(1)_KEEP)

$(BUILD)/bin/kernlap-$(1): $(GPU_MAIN) $(KERNEL_LIBRARY) $(patsubst %.cu,$(BUILD)/obj/$(1)/%.o,$(GPU_SOURCES) $($(1)_SOURCES))
	@mkdir -p $$(@D)
	@echo "  link  $$@"
	@$$($(1)_COMPILER) $$($(1)_TARGETS) $$(filter %.o,$$^) -L$(BUILD) -lkernels \
		$$(call toolkit,$(1),link $$($(1)_LIBRARIES)) $(GPU_SYSTEM_LIBS) -o $$@
endef
$(foreach backend,cuda hip,$(eval $(call gpu_program,$(backend))))

ifneq ($(filter-out cuda hip none,$(GPU_BACKENDS)),)
$(error GPU_BACKENDS is "$(GPU_BACKENDS)", but takes only cuda, hip or none)
endif
CHOSEN_BACKENDS := $(filter cuda hip,$(GPU_BACKENDS))
GPU_PROGRAMS := $(CHOSEN_BACKENDS:%=$(BUILD)/bin/kernlap-%)

comma := ,
# backend_state(back end, its architectures, its compiler's name, and path)
backend_state = $(if $(filter $(1),$(CHOSEN_BACKENDS)),built for $(2),not built: $(strip \
	$(if $(4),$(if $(2),not in GPU_BACKENDS,there is no GPU$(comma) and $(3) is too old for those of matrix/platforms.yml),no $(3))))

# The vendors' compilers are slow, so they get every core even from a plain `make`.
all benchmarks: backends
backends: $(BUILD)/bin/kernlap-cpu
	$(if $(GPU_PROGRAMS),+@$(MAKE) -s $(parallel) $(GPU_PROGRAMS))
	@echo "kernlap-cpu   built"
	@echo "kernlap-cuda  $(call backend_state,cuda,$(CUDA_ARCHS:%=sm_%),nvcc,$(NVCC))"
	@echo "kernlap-hip   $(call backend_state,hip,$(HIP_ARCHS),hipcc,$(HIPCC))"

gpu-check:
	@BUILD=$(BUILD) kernels/scripts/gpu-check $(STAGES)

# The shipped platforms' cards, and AMD's MI300X.
COMPILE_CHECK := $(BUILD)/gpu-compile-check
CHECKED_CUDA_ARCHS := 90a 100
CHECKED_HIP_ARCHS := gfx942 gfx950
ROCM_HEADERS := $(abspath $(BUILD)/rocm-headers)
gpu-compile-check:
	@kernels/scripts/fetch-rocm-headers $(ROCM_HEADERS)
	@$(MAKE) $(parallel) BUILD=$(COMPILE_CHECK) KEEP_GPU_CODE=1 WERROR=-Werror CUDA_ARCHS="$(CHECKED_CUDA_ARCHS)" \
		HIP_ARCHS="$(CHECKED_HIP_ARCHS)" HIPCC=kernels/scripts/clang-as-hipcc ROCM_PATH=$(ROCM_HEADERS)/usr \
		$(addprefix $(COMPILE_CHECK)/,bin/kernlap-cuda bin/kernlap-hip obj/hip/tests/kernels/hipblas-declarations.o)
	@echo "ok - hipBLAS and RCCL: our calls and declarations compile against their headers"
	@kernels/scripts/inspect-gpu-code $(COMPILE_CHECK)/obj "$(CHECKED_CUDA_ARCHS:%=sm_%) $(CHECKED_HIP_ARCHS)" $(GPU_SOURCES)
