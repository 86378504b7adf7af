# A Google Benchmark program, unchanged. It needs a C++ compiler and libbenchmark-dev.
setup: |
  mkdir -p build/examples
  c++ -O2 -falign-functions=64 -falign-loops=64 matrix/examples/google_benchmark.cc \
    -lbenchmark -pthread -o build/examples/google_benchmark
setup-estimate: 10s
command:
  - build/examples/google_benchmark
  - --benchmark_filter=^${variant}/
  - --benchmark_repetitions=5
  - --benchmark_min_time=0.01
  - --benchmark_format=json
format: google-benchmark
estimate: 1s
variants: [BM_copy, BM_sum] # BM_copy/4096 and BM_copy/262144 both answer the row BM_copy
