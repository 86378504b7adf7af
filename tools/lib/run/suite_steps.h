/* A suite's `setup`, `health` and `cleanup`. Private to this folder. */
#ifndef KERNLAP_RUN_SUITE_STEPS_H
#define KERNLAP_RUN_SUITE_STEPS_H

#include "run/shift.h"

/* One side's hold on a suite, from its `setup` to its `cleanup`. */
struct stage {
    const struct fixture *fixture;
    enum side side;
    const char *fault; /* why its units cannot run */
    struct step setup;
    bool entered, setup_lives, has_python;
};

/* Runs `setup`, unless the job must stop. stage_leave must follow. */
int stage_enter(struct shift *shift, struct stage *stage, struct error *err);

/* For when every side is set up: sees that this one imports no other's code, and sets `fault` if it would. */
int stage_seal(struct shift *shift, struct stage *stage, struct error *err);

/* Runs `cleanup`, and ends what `setup` started. A failed `cleanup` is shown, but is no error. */
int stage_leave(struct shift *shift, struct stage *stage, struct error *err);

/* Stops the job if `health` fails. */
int check_health(struct shift *shift, const struct fixture *fixture, struct error *err);

#endif
