/* What a benchmark gives the harness. Its options select cases; each case is planned as a job, which is a set
 * of tensors and the rows that are measured on them. The harness does the rest. */
#ifndef KERNLAP_HARNESS_BENCHMARK_H
#define KERNLAP_HARNESS_BENCHMARK_H

#include <stdint.h>

#include "harness/verdict.h"

/* A metric beside a row's time. It is never the row's first, so the gate leaves it alone. */
struct figure {
    const char *metric;
    double value;
    const char *unit;
    const char *better; /* "lower", "higher", or NULL for neither */
};

struct figures {
    LIST_OF(struct figure);
};

struct row {
    const char *name;
    int kind;               /* the benchmark's own, to tell its rows apart */
    struct tensors outputs; /* a call must write every element of each */
    double work;            /* for one call, such that work / seconds is in `rate_unit` */
    const char *rate_unit;  /* NULL if the row has a time alone */
    double bytes;           /* that one call must read or write, for a bandwidth; 0 if it reports none */
    struct pairs params;    /* what tells it from other rows of its name */
    const char *skipped;    /* why this device cannot run it, or NULL */
    bool hot;               /* it is always timed with warm caches */
    size_t forks; /* how often a call passes work to another stream and back, which takes the host long */
    bool verified_again;    /* after timing too, when a sick device is at its hottest */
    bool compared;          /* it takes part in the benchmark's `compare` */
    struct figures figures; /* those that are known before it runs */
    const char *note;       /* its time's `reason`. Unlike `params`, it may change within a series */
};

struct job {
    struct arena *arena;
    struct device *device;
    const char *load; /* the folder that the inputs will be read from, or NULL */
    uint64_t seed;    /* for a plan that depends on what is drawn */

    /* The benchmark's plan fills in the rest. */
    const char *label;    /* the shape, for a person */
    struct strings notes; /* lines that are printed before the rows */
    struct tensors tensors;
    struct {
        LIST_OF(struct row);
    } rows;                 /* --load and --save run the last, so it should do the most */
    double reference_bytes; /* the host memory that verifying takes */
};

/* Declares a float32 tensor, whose `type` and `storage` the caller may then change. It gets its memory once
 * the whole job is known to fit. */
struct tensor *job_add_tensor(struct job *job, const char *name, enum tensor_role role,
                              struct extents extents);

/* Rows that were timed one after another differ by whatever the machine did meanwhile. So those to be
 * compared are timed once more, taking turns, and each round's times belong together. */
struct rounds {
    size_t count;
    double **seconds; /* [row of the job][round], for one call; NULL for a row that took no part */
};

struct conclusion {
    struct figures *figures; /* [row of the job] */
    struct strings lines;    /* for a person */
    struct row outcome;      /* if it has a name: one more row, with only its `params` and `note` */
    double outcome_seconds;
};

/* `state` is the benchmark's own struct: `state_size` bytes, zeroed, that receive its options. */
struct benchmark {
    const char *name;
    const char *summary; /* one line */
    const char *usage;   /* one form a line */
    const char *notes;   /* for --help; may be NULL */
    const struct option_spec *options;
    size_t option_count;
    size_t state_size;

    /* Checks the options, and counts the cases that they select. `load` is as in a job. Without it there is
     * one case. */
    int (*select)(void *state, struct arena *arena, const char *load, size_t *case_count, struct error *err);

    /* Declares the tensors and rows of one case. */
    int (*plan)(void *state, size_t case_index, struct job *job, struct error *err);

    /* Fills in the host's copy of each input. A job whose rows are all skipped does not get this far. NULL if
     * there are no inputs. */
    void (*generate)(void *state, uint64_t seed);

    /* Optional: fills in the `internal` inputs, once the others are generated or loaded. */
    void (*derive)(void *state);

    /* Starts one call. This is all that is timed. */
    int (*launch)(void *state, const struct row *row, struct error *err);

    /* Compares the host's copy of the row's outputs, which are all finite, with a reference. */
    void (*verify)(void *state, const struct row *row, struct verdict *verdict);

    /* Optional: stands in for the device's timer, where the way of timing is what is measured. */
    int (*time)(void *state, const struct row *row, size_t calls, struct lap *lap, struct error *err);

    /* Optional: draws a conclusion from the `compared` rows. It is left out if any row was incorrect. */
    void (*compare)(void *state, const struct rounds *rounds, struct conclusion *conclusion);

    /* Optional: frees what a case took beside its tensors. It follows every plan, even one that failed. */
    void (*release)(void *state);
};

#endif
