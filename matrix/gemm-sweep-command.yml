# gemm-sweep.yml for your own profiled training command. Set it in the job's environment, or under `env` here:
#   SWEEP_COMMAND   a line of bash, which leaves a profiler trace for each rank in the folder $KERNLAP_FILES
# See docs/benchmarks/gemm-sweep.md.
suite: gemm-sweep-command
variants: [training]
format: wall-time # so the command need write no result line
estimate: 10m
timeout: 40m

setup-estimate: 1s
setup: |
  : "${SWEEP_COMMAND:?set it to your profiled training command}"
command: |
  mkdir -p "$KERNLAP_FILES"
  exec bash -eo pipefail -c "$SWEEP_COMMAND"

platforms:
  h100: &nvidia
    axes: &settings {channels: [28, 56], threads: [256, 512]}
    env: {NCCL_MAX_NCHANNELS: "${channels}", NCCL_NTHREADS: "${threads}"}
  b200: *nvidia
  mi350x:
    axes: *settings
    env: {NCCL_MAX_NCHANNELS: "${channels}", RCCL_THREADS_PER_BLOCK: "${threads}"}

  # PyTorch on the CPU uses Gloo, which Open MPI's settings do not reach. These are the threads that compute.
  cpu:
    axes: {threads: [1, 2]}
    env: {OMP_NUM_THREADS: "${threads}"}
    estimate: 1m
