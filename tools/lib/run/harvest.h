/* Gathers what one attempt measured: its result lines, and what the unit's `format` and `results` add. */
#ifndef KERNLAP_RUN_HARVEST_H
#define KERNLAP_RUN_HARVEST_H

#include "model/result_lines.h"
#include "run/result_files.h"
#include "run/step.h"

struct harvest {
    /* Set by the caller. */
    const struct unit *unit;
    const char *work_folder; /* where the command runs; NULL for our own */
    const char *lines_path;  /* $KERNLAP_RESULTS: absolute, and in the job's folder */

    /* Set by harvest_prepare. */
    const char *output_path; /* for the step; NULL unless its standard output is needed */

    /* Set by harvest_gather. */
    const char *absence; /* says where results were looked for, if there were none */
    struct strings warnings;

    struct read_options options;
    struct result_files files;
    const char *fault;
};

/* Before the step. harvest_gather must follow, or harvest_abandon if the step cannot run. */
void harvest_prepare(struct arena *arena, struct harvest *harvest);
struct result_lines harvest_gather(struct arena *arena, struct harvest *harvest, const struct step *step);
void harvest_abandon(struct arena *arena, struct harvest *harvest);

#endif
