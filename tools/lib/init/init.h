/* `kernlap init`: from a benchmark's command to a suite and its workflows. */
#ifndef KERNLAP_INIT_INIT_H
#define KERNLAP_INIT_INIT_H

#include "flow/defaults.h"
#include "formats/read_options.h"
#include "model/row.h"

struct init_request {
    struct strings command;
    const char *setup; /* NULL to have one proposed */
    const char *uses;  /* OWNER/REPOSITORY@VERSION of the workflows to call; NULL for this build's own */
    bool timed;        /* time the command whole */
};

/* Says what it found and wrote, on standard output. Returns an exit status, or -1. */
int init_run(struct arena *arena, const struct project *project, const struct init_request *typed,
             struct error *err);

/* The rest is private to this folder. */

/* What one run of the command showed. */
struct observation_of_command {
    struct rows rows;
    const char *format;          /* NULL for result lines in $KERNLAP_RESULTS */
    const char *results;         /* the file that had the rows; NULL unless it was one of the command's own */
    struct read_options mapping; /* a guess; it has no values unless the output is in no known format */
    struct strings doubts;       /* the warnings of reading with that mapping */
    const char *advice;          /* how to make a known tool write its own format, or NULL */
    double seconds;
    const char *failure;    /* how it went wrong, or NULL */
    struct strings output;  /* its last lines */
    struct strings written; /* files that it wrote, and that hold no rows */
    const char *log;
};

/* Runs the command in the current folder. */
int init_observe(struct arena *arena, struct observation_of_command *seen, const struct project *project,
                 const struct init_request *request, struct error *err);

/* How to build the project, and the command as it must be to run that build. */
struct build_proposal {
    const char *kind;  /* such as "CMake"; NULL if the project is of no known kind */
    const char *setup; /* a script */
    struct strings command;
};

struct build_proposal init_propose_build(struct arena *arena, const struct strings *command);

/* The suite's `format`, `results` and `format-options`. */
const char *init_format_text(struct arena *arena, const struct observation_of_command *seen);

const char *init_suite_text(struct arena *arena, const char *name, const struct build_proposal *build,
                            const struct observation_of_command *seen);

#endif
