#include "figures.h"

#include <math.h>

#include "base/quantile.h"

/* The first round looks cold if it is this much slower than a later one, by more than scheduling explains. */
#define COLD_RATIO 1.5
#define COLD_MARGIN_SECONDS 0.02

/* An observed value, as Megatron-LM takes it, so that its baselines carry over. */
static double percentile(const struct numbers *sorted, size_t percent) {
    return sorted->items[sorted->count * percent / 100];
}

/* Against the fastest, as a router hands out its cold workers over several rounds. A round is as long as its
 * longest completion, so that is what its time is divided by. */
static const char *cold_warning(struct arena *arena, const struct rounds *rounds) {
    double first = 0, first_tokens = 0, fastest = INFINITY;
    EACH (round, rounds) {
        double longest = 0;
        EACH (exchange, round)
            longest = fmax(longest, exchange->completion.tokens);
        if (round == rounds->items) {
            first = round->seconds / longest;
            first_tokens = longest;
        } else {
            fastest = fmin(fastest, round->seconds / longest);
        }
    }
    if (first <= COLD_RATIO * fastest || (first - fastest) * first_tokens <= COLD_MARGIN_SECONDS)
        return NULL;
    return arena_printf(
        arena,
        "the first timed round looks cold: a token took %.1f times as long as in the fastest; "
        "raise --workers or --warmup-rounds, or list --worker-urls",
        first / fastest);
}

struct figures figures_of(struct arena *arena, const struct rounds *rounds) {
    struct numbers rates = {ARENA_ARRAY(arena, double, rounds->count), 0, true};
    struct numbers latencies = {ARENA_ARRAY(arena, double, rounds->count * rounds->items->count), 0, true};
    double seconds = 0, tokens = 0, waited = 0;
    EACH (round, rounds) {
        double round_tokens = 0;
        EACH (exchange, round) {
            round_tokens += exchange->completion.tokens;
            waited += exchange->seconds;
            latencies.items[latencies.count++] = exchange->seconds * 1000;
        }
        rates.items[rates.count++] = round_tokens / round->seconds;
        seconds += round->seconds;
        tokens += round_tokens;
    }
    sort_numbers(latencies.items, latencies.count);
    double requests = (double)latencies.count, mean_round = seconds / (double)rounds->count;
    return (struct figures){
        .items = {{"throughput", "tok/s", "higher", tokens / seconds, rates},
                  {"latency", "ms", "lower", 1000 * waited / requests, latencies},
                  {"p50_latency", "ms", "lower", percentile(&latencies, 50), {0}},
                  {"p99_latency", "ms", "lower", percentile(&latencies, 99), {0}},
                  {"tpot", "ms/tok", "lower", 1000 * mean_round / (tokens / requests), {0}}},
        .tokens_per_request = tokens / requests,
        .warning = cold_warning(arena, rounds),
    };
}
