/* The two sides of a paired run: each a folder and an environment. Any other run has only a head. */
#ifndef KERNLAP_RUN_SIDES_H
#define KERNLAP_RUN_SIDES_H

#include "model/attempt.h"
#include "model/job.h"
#include "run/environment.h"

/* It names one checkout to every side, for data that git ignores: the user's, or else the head's. */
#define CHECKOUT_VARIABLE "KERNLAP_CHECKOUT"

/* As the command line gives it. */
struct side_options {
    const char *folder;
    struct strings env; /* each "NAME=VALUE" */
    const char *state;  /* where to keep its environment, for builds that remember the path; or NULL */
};

struct side_place {
    const char *folder; /* absolute */
    const char *top;    /* of the checkout that the folder is in, or else the folder */
    const char *state;  /* a folder for what only this side may use; NULL if it is not isolated */
    struct pairs given; /* by its options */
    struct overlay overlay;
    int build; /* what $KERNLAP_BUILD says */
    struct measured_code code;
};

/* `results` is the absolute path of the results folder, with a slash at its end. */
int sides_resolve(struct arena *arena, struct side_place places[SIDE_COUNT],
                  const struct side_options options[SIDE_COUNT], bool paired, const char *results,
                  struct error *err);

#endif
