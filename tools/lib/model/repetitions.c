#include "model/repetitions.h"

/* Sizes usually double from one case to the next, and repetitions of one case come nowhere near that. */
#define WIDEST_REPETITIONS 1.8
/* A busy machine spoils some repetitions, but only a few of them, and not beyond all measure. */
#define DISTURBED_SHARE 0.25
#define WORST_DISTURBANCE 10.0

bool are_repetitions(const double *sorted, size_t count, enum direction better) {
    double least = sorted[0], greatest = sorted[count - 1];
    if (least <= 0)
        return greatest <= least / WIDEST_REPETITIONS;
    if (greatest > WORST_DISTURBANCE * least)
        return false;
    /* A disturbance only ever makes a value worse, so one that is far better is another case. */
    size_t disturbed = (size_t)(DISTURBED_SHARE * (double)count);
    if (better == BETTER_HIGHER)
        least = sorted[disturbed];
    else
        greatest = sorted[count - 1 - disturbed];
    return greatest <= WIDEST_REPETITIONS * least;
}
