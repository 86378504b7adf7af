# cuBLAS is linked if the host has it. OpenBLAS and hipBLAS are loaded at run time, so the build needs neither.
cuda_LIBRARIES += cublas
