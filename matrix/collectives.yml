# Kernels beside an all-reduce, and a product sharded over every device. See docs/benchmarks/collectives.md.
suite: collectives
command: ["kernlap-collectives-${backend}", "${variant}", --shape, "${shape}", --max-time, 10s]
estimate: 1m
timeout: 10m

setup-estimate: 1s
setup: |
  command -v "kernlap-collectives-$backend" >/dev/null || {
    echo "kernlap-collectives-$backend is not built. It needs Open MPI and OpenBLAS on the CPU," \
      "NCCL and cuBLAS with CUDA, or RCCL and hipBLAS with HIP." >&2
    exit 1
  }

variants:
  - name: mul
    rows: &each-alone-and-both ["${variant}-alone", "${variant}-all-reduce-alone", "${variant}-overlapped"]
    axes: {shape: [N640_K1024]}
    platforms:
      cpu:
        axes: {shape: [N160_K256]}
  - name: matmul
    rows: *each-alone-and-both
    axes: {shape: [N640_K1024_M1880]}
    platforms:
      cpu:
        axes: {shape: [N80_K128_M235]}
  - &sharded
    name: sharded-all-reduce
    axes: {shape: [N12288_K12288_M16000]}
    platforms:
      cpu:
        axes: {shape: [N768_K768_M1000]}
  - <<: *sharded
    name: sharded-all-gather

platforms:
  h100: &gpu
    health: ["kernlap-${backend}", roofline, --check]
  b200: *gpu
  mi350x: *gpu
  cpu:
    command: [kernlap-collectives-cpu, "${variant}", --shape, "${shape}"]
    estimate: 3s
    timeout: 2m
