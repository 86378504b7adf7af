# GEMMs beside all-reduces, under each of the collective library's settings. Every cell leaves a trace for each
# rank, for top-kernels. gemm-sweep-command.yml does the same for your own command. See docs/benchmarks/gemm-sweep.md.
suite: gemm-sweep
variants: [layer]
command: ["kernlap-collectives-${backend}", layer, --max-time, 5s]
rows: [layer-alone, layer-all-reduce-alone, layer-overlapped]
estimate: 2m
timeout: 10m

setup-estimate: 1s
setup: |
  command -v "kernlap-collectives-$backend" >/dev/null || {
    echo "kernlap-collectives-$backend is not built; docs/benchmarks/collectives.md lists the libraries that it needs." >&2
    exit 1
  }

# `channels` is only a ceiling, and RCCL cuts `threads` to 256 on all but gfx950, and in some versions there too.
# To compare with the sweeps of ROCm's aorta, add HSA_ENABLE_SDMA=0.
platforms:
  h100: &nvidia
    axes: {channels: [28, 56], threads: [256, 512]}
    env: {NCCL_MAX_NCHANNELS: "${channels}", NCCL_NTHREADS: "${threads}"}
    health: ["kernlap-${backend}", roofline, --check]
  b200: *nvidia
  mi350x:
    <<: *nvidia
    env: {NCCL_MAX_NCHANNELS: "${channels}", RCCL_THREADS_PER_BLOCK: "${threads}"}

  # Open MPI has neither channels nor threads. With `yield` 0, a waiting collective keeps the CPU from the GEMMs.
  cpu:
    axes: {algorithm: [recursive_doubling, ring], yield: [0, 1]}
    env:
      OMPI_MCA_coll_tuned_use_dynamic_rules: 1 # or else the algorithm is ignored
      OMPI_MCA_coll_tuned_allreduce_algorithm: "${algorithm}"
      OMPI_MCA_mpi_yield_when_idle: "${yield}"
    command: [kernlap-collectives-cpu, layer]
    estimate: 4s
    timeout: 2m
