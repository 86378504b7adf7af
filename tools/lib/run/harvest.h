/* Gathers what one attempt left: its result lines, what the unit's `format` and `results` add, and
 * $KERNLAP_FILES. Each is copied to the job's folder, masked, and rows are read only from those copies. */
#ifndef KERNLAP_RUN_HARVEST_H
#define KERNLAP_RUN_HARVEST_H

#include "results/result_lines.h"
#include "run/result_files.h"
#include "run/step.h"

struct harvest {
    /* Set by the caller. */
    const struct unit *unit;
    const struct masker *masker;
    const char *work_folder; /* where the command runs; NULL for our own */
    const char *spool_stem;  /* how the paths of the attempt's files start, in the spool */
    const char *kept_stem;   /* and in the job's folder; both are absolute */

    /* Set by harvest_prepare, for the step. */
    const char *spooled_lines, *lines_path; /* $KERNLAP_RESULTS, and its copy */
    const char *output_path;                /* NULL unless standard output is needed */

    /* Set by the rest. These may quote what the command was given, and are not masked. */
    const char *absence;    /* says where results were looked for, if there were none */
    const char *fault;      /* the first */
    const char *disk_fault; /* the first failure to write a copy */
    struct strings warnings;

    struct read_options options;
    struct result_files files;
};

/* Before the step. harvest_restore must follow, also if the step cannot run. */
void harvest_prepare(struct arena *arena, struct harvest *harvest);

/* These two come after the step, and leave the originals in place for harvest_rescue. */
struct result_lines harvest_gather(struct arena *arena, struct harvest *harvest, const struct step *step);

/* Copies $KERNLAP_FILES. Returns false if a signal left too little time for that. */
bool harvest_keep_files(struct arena *arena, struct harvest *harvest, struct signals *signals);

/* These two come once the rows are in the journal. The first leaves the working folder as it was. */
void harvest_restore(struct arena *arena, struct harvest *harvest);
void harvest_clear_spool(struct arena *arena, const struct harvest *harvest);

/* For a `struct rescue` whose context is the harvest. It does all that comes after the step, and leaves the
 * rows where readers of a killed job look for them. */
void harvest_rescue(void *context);

#endif
