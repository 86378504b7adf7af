# cuBLAS is linked if the toolkit has it. OpenBLAS and hipBLAS are loaded at run time, so the build needs neither.
HAVE_CUBLAS = $(shell $(NVCC) -E -x c++ -include cublasLt.h /dev/null >/dev/null 2>&1 && echo yes)
cuda_LIBS += $(if $(HAVE_CUBLAS),-lcublas -lcublasLt -Xlinker -rpath=$(abspath $(dir $(realpath $(NVCC)))../lib64))
hip_LIBS += -Wl,-rpath,$(abspath $(dir $(realpath $(HIPCC)))../lib)
