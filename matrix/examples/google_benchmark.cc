// An ordinary Google Benchmark program, which knows nothing of kernlap.
#include <benchmark/benchmark.h>

#include <cstring>
#include <numeric>
#include <vector>

static void BM_copy(benchmark::State &state) {
    std::vector<char> from(state.range(0), 1), to(state.range(0));
    for (auto _ : state) {
        benchmark::DoNotOptimize(std::memcpy(to.data(), from.data(), from.size()));
        benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * state.range(0));
}
BENCHMARK(BM_copy)->Arg(4096)->Arg(262144);

static void BM_sum(benchmark::State &state) {
    std::vector<float> values(state.range(0), 0.5f);
    for (auto _ : state) {
        benchmark::DoNotOptimize(values.data());
        benchmark::DoNotOptimize(std::accumulate(values.begin(), values.end(), 0.0f));
    }
    state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(BM_sum)->Arg(4096)->Arg(262144);

BENCHMARK_MAIN();
