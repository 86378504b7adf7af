/* The series is cut into pieces, each flat or a straight slope, so that the squared errors and a penalty for
 * each piece and each slope are least. That is optimal partitioning, with the pruning of Killick, Fearnhead
 * and Eckley (2012). Errors are in units of the noise near each run, and spikes are set aside first. */
#include "history/hindsight.h"

#include <math.h>
#include <string.h>

#include "base/quantile.h"

enum {
    NOISE_BLOCK = 16, /* runs that share one estimate of noise, taken from them and a block on either side */
    LEAST_SLOPE_RUNS = 5,
    MOST_OPEN_PIECES = 24, /* which makes the time linear, where pruning alone leaves it quadratic */
    YOUNG_RUNS = 8,        /* a piece that is this short has not had the time to prove itself */
};

/* Of the distances between neighbouring runs, this quantile is this many standard deviations of normal noise.
 * It lies above the median, so that a series which keeps flipping between two values counts as noisy. */
#define NOISE_QUANTILE 0.7
#define NOISE_QUANTILE_DEVIATIONS 1.466

/* Values that repeat exactly would otherwise make the least wobble a certain change. */
#define LEAST_NOISE_IN_TOLERANCES 0.15
#define LEAST_NOISE 1e-4

#define SPIKE_DEVIATIONS 3.5
#define SLOPE_PENALTY_SHARE 0.6

/* A step may as well lie at another run if the squared error there is larger by less than this. */
#define PLAUSIBLE_ERROR 6.0

/* A jump at the end of a slope is a step of its own only beyond this many standard deviations. */
#define JOINT_DEVIATIONS 4.0

struct sample {
    size_t run;
    double cost, noise;
};

struct samples {
    LIST_OF(struct sample);
};

static double noise_near(const double *costs, size_t count, size_t block_start) {
    double distances[3 * NOISE_BLOCK];
    size_t found = 0;
    const size_t first = block_start > NOISE_BLOCK ? block_start - NOISE_BLOCK : 0;
    for (size_t i = first + 1; i < count && found < COUNT_OF(distances); i++)
        distances[found++] = fabs(costs[i] - costs[i - 1]);
    sort_numbers(distances, found);
    return distances[(size_t)(NOISE_QUANTILE * (double)(found - 1))] / NOISE_QUANTILE_DEVIATIONS;
}

static bool is_spike(double before, struct sample sample, double after) {
    const double reach = SPIKE_DEVIATIONS * sample.noise;
    return sample.cost > fmax(before, after) + reach || sample.cost < fmin(before, after) - reach;
}

/* Needs two runs or more. */
static struct samples samples_without_spikes(struct arena *arena, const double *costs, size_t count,
                                             double least_noise) {
    struct samples samples = {.items = ARENA_ARRAY(arena, struct sample, count)};
    double noise = 0;
    for (size_t run = 0; run < count; run++) {
        if (run % NOISE_BLOCK == 0)
            noise = fmax(noise_near(costs, count, run), least_noise);
        const struct sample sample = {run, costs[run], noise};
        const bool is_inner = samples.count && run + 1 < count;
        if (!is_inner || !is_spike(samples.items[samples.count - 1].cost, sample, costs[run + 1]))
            samples.items[samples.count++] = sample;
    }
    return samples;
}

/* Weighted sums for a least-squares line, taken from the piece's first sample so that they stay small. */
struct sums {
    double weight, x, y, xx, xy, yy;
};

static void sums_add(struct sums *sums, const struct sample *origin, const struct sample *sample) {
    const double weight = 1 / (sample->noise * sample->noise);
    const double x = (double)(sample->run - origin->run), y = sample->cost - origin->cost;
    sums->weight += weight;
    sums->x += weight * x;
    sums->y += weight * y;
    sums->xx += weight * x * x;
    sums->xy += weight * x * y;
    sums->yy += weight * y * y;
}

static double sums_slope(const struct sums *sums) {
    return (sums->weight * sums->xy - sums->x * sums->y) / (sums->weight * sums->xx - sums->x * sums->x);
}

/* The last piece of one way to cut the samples so far. */
struct open_piece {
    size_t first;
    struct sums sums;
    double score_before, score; /* errors and penalties, without this piece and with it */
    bool slopes;
};

static void extend(struct open_piece *piece, const struct samples *samples, size_t last, double penalty) {
    const struct sums *sums = &piece->sums;
    sums_add(&piece->sums, &samples->items[piece->first], &samples->items[last]);
    const double flat_error = sums->yy - sums->y * sums->y / sums->weight;
    double slope_gain = 0;
    if (last - piece->first + 1 >= LEAST_SLOPE_RUNS)
        slope_gain =
            sums_slope(sums) * (sums->xy - sums->x * sums->y / sums->weight) - SLOPE_PENALTY_SHARE * penalty;
    piece->slopes = slope_gain > 0;
    piece->score = piece->score_before + penalty + flat_error - (piece->slopes ? slope_gain : 0);
}

/* Drops the pieces that cannot win any more, and then the least promising if there is no room for another.
 * Returns how many are left. */
static size_t prune(struct open_piece *open, size_t count, size_t last, double hopeless_score) {
    size_t kept = 0, worst = 0;
    for (size_t i = 0; i < count; i++) {
        const bool has_had_its_chance = last - open[i].first + 1 >= LEAST_SLOPE_RUNS;
        if (has_had_its_chance && open[i].score > hopeless_score)
            continue;
        open[kept] = open[i];
        if (last - open[kept].first >= YOUNG_RUNS && open[kept].score > open[worst].score)
            worst = kept;
        kept++;
    }
    if (kept == MOST_OPEN_PIECES) {
        kept--;
        memmove(&open[worst], &open[worst + 1], (kept - worst) * sizeof *open);
    }
    return kept;
}

/* Returns, for each sample, the last piece of the best way to cut the samples up to it. */
static const struct open_piece *best_endings(struct arena *arena, const struct samples *samples) {
    const double penalty = 8 + 3 * log((double)samples->count);
    struct open_piece *best = ARENA_ARRAY(arena, struct open_piece, samples->count);
    struct open_piece open[MOST_OPEN_PIECES];
    size_t count = 0;
    for (size_t last = 0; last < samples->count; last++) {
        open[count++] = (struct open_piece){.first = last, .score_before = last ? best[last - 1].score : 0};
        size_t winner = 0;
        for (size_t i = 0; i < count; i++) {
            extend(&open[i], samples, last, penalty);
            winner = open[i].score < open[winner].score ? i : winner;
        }
        best[last] = open[winner];
        count = prune(open, count, last, best[last].score + (1 + SLOPE_PENALTY_SHARE) * penalty);
    }
    return best;
}

struct piece {
    const struct sample *first, *last;
    double start, end; /* its levels there */
};

struct pieces {
    LIST_OF(struct piece);
};

static struct piece piece_of(struct arena *arena, const struct samples *samples,
                             const struct open_piece *ending, size_t last) {
    struct piece piece = {.first = &samples->items[ending->first], .last = &samples->items[last]};
    if (ending->slopes) {
        const double slope = sums_slope(&ending->sums);
        piece.start = piece.first->cost + (ending->sums.y - slope * ending->sums.x) / ending->sums.weight;
        piece.end = piece.start + slope * (double)(piece.last->run - piece.first->run);
        return piece;
    }
    const size_t count = last - ending->first + 1;
    double *costs = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++)
        costs[i] = piece.first[i].cost;
    sort_numbers(costs, count);
    piece.start = piece.end = quantile_of_sorted(costs, count, 0.5);
    return piece;
}

/* Oldest first. One run is no level, so a piece of one run is left out. */
static struct pieces pieces_of(struct arena *arena, const struct samples *samples) {
    const struct open_piece *best = best_endings(arena, samples);
    struct pieces backwards = {0}, pieces = {0};
    for (size_t end = samples->count; end; end = best[end - 1].first)
        if (end - best[end - 1].first > 1)
            LIST_PUSH(arena, &backwards, piece_of(arena, samples, &best[end - 1], end - 1));
    for (size_t i = backwards.count; i--;)
        LIST_PUSH(arena, &pieces, backwards.items[i]);
    return pieces;
}

static bool is_beyond(struct tolerance tolerance, double change) {
    return change > tolerance.worse || -change > tolerance.better;
}

/* How much the squared error grows if the sample is put on the other level. */
static double error_of_moving(const struct sample *sample, double own, double other) {
    return (pow(sample->cost - other, 2) - pow(sample->cost - own, 2)) / pow(sample->noise, 2);
}

/* Noise can hide at which run a small step came, and its range must hold the commit that made it. */
static struct level_change step_between(const struct piece *old, const struct piece *new) {
    const struct sample *last_before = old->last, *first_after = new->first;
    double error = error_of_moving(last_before, old->end, new->start);
    while (error < PLAUSIBLE_ERROR && last_before > old->first)
        error += error_of_moving(--last_before, old->end, new->start);
    error = error_of_moving(first_after, new->start, old->end);
    while (error < PLAUSIBLE_ERROR && first_after < new->last)
        error += error_of_moving(++first_after, new->start, old->end);
    /* So many runs on no level between two levels are a drift that follows no straight line. */
    const bool is_gradual = new->first - old->last > LEAST_SLOPE_RUNS;
    return (struct level_change){last_before->run, first_after->run, old->last->run + 1,
                                 old->end,         new->start,       is_gradual};
}

static bool is_drift(const struct piece *piece, struct tolerance tolerance) {
    return is_beyond(tolerance, piece->end - piece->start);
}

/* Whether a drift on either side merely runs into the other piece. */
static bool is_joint(const struct piece *old, const struct piece *new, struct tolerance tolerance) {
    const double jump = new->start - old->end;
    const double runs = (double)(new->first->run - old->last->run);
    const double old_slope = (old->end - old->start) / (double)(old->last->run - old->first->run);
    const double new_slope = (new->end - new->start) / (double)(new->last->run - new->first->run);
    const double slack = JOINT_DEVIATIONS * new->first->noise;
    const bool is_on_course = jump <= runs * fmax(fmax(old_slope, new_slope), 0) + slack &&
                              jump >= runs * fmin(fmin(old_slope, new_slope), 0) - slack;
    return (is_drift(old, tolerance) || is_drift(new, tolerance)) &&
           (is_on_course || !is_beyond(tolerance, jump));
}

/* Each change, however small. A drift takes in its joints, and any slope that carries it on. */
static struct level_changes changes_between(struct arena *arena, const struct pieces *pieces,
                                            struct tolerance tolerance) {
    struct level_changes changes = {0};
    EACH (piece, pieces) {
        const struct piece *previous = piece > pieces->items ? piece - 1 : NULL;
        const bool is_joined = previous && is_joint(previous, piece, tolerance);
        if (previous && !is_joined)
            LIST_PUSH(arena, &changes, step_between(previous, piece));
        struct level_change *drift =
            is_joined && is_drift(previous, tolerance) ? &changes.items[changes.count - 1] : NULL;
        if (!is_drift(piece, tolerance)) {
            if (drift) {
                drift->after = piece->start;
                drift->first_after = piece->first->run;
            }
        } else if (drift && (drift->after > drift->before) == (piece->end > piece->start)) {
            drift->after = piece->end;
            drift->first_after = piece->last->run;
        } else {
            const size_t from = is_joined ? previous->last->run : piece->first->run;
            LIST_PUSH(arena, &changes,
                      (struct level_change){from, piece->last->run, from + 1,
                                            is_joined ? previous->end : piece->start, piece->end, true});
        }
    }
    return changes;
}

struct level_changes hindsight_fit(struct arena *arena, const double *costs, size_t count,
                                   struct tolerance tolerance) {
    struct level_changes notable = {0};
    if (count < 2)
        return notable;
    struct arena scratch = {0};
    const double least_noise =
        fmax(LEAST_NOISE_IN_TOLERANCES * fmin(tolerance.worse, tolerance.better), LEAST_NOISE);
    const struct samples samples = samples_without_spikes(&scratch, costs, count, least_noise);
    const struct pieces pieces = pieces_of(&scratch, &samples);
    const struct level_changes all = changes_between(&scratch, &pieces, tolerance);
    EACH (change, &all)
        if (is_beyond(tolerance, change->after - change->before))
            LIST_PUSH(arena, &notable, *change);
    arena_free(&scratch);
    return notable;
}
