/* Everything known about one run: what was expected, what became of it, and where it ran. A results folder
 * and the store both read into this. */
#ifndef KERNLAP_MODEL_RECORD_H
#define KERNLAP_MODEL_RECORD_H

#include "model/answers.h"
#include "model/job.h"
#include "model/pairing.h"

/* An expected unit, and the attempt that counts for it. */
struct outcome {
    struct unit_key unit;
    const char *shard, *node;
    double setup_estimate_seconds; /* what the plan set aside for its suite's setup */
    struct explained_status result;
    struct attempt attempt;
    struct pairing pairing; /* from a paired run's results folder; the store does not keep it */
};

struct outcomes {
    LIST_OF(struct outcome);
};

/* What one gate said of a paired run. A workflow may call several, which share the run. */
struct kept_gate {
    const char *units;  /* a hash of those that it judged */
    const char *report; /* JSON, which model/gate_report.h reads */
};

struct kept_gates {
    LIST_OF(struct kept_gate);
};

struct record {
    struct run_info run;
    struct jobs jobs;
    struct outcomes outcomes;
    struct rows imported; /* from a rows file, so no unit owes them */
    const char *release;  /* of the kernlap that accounted for its units; 0.1 and imports name none */
    struct kept_gates gates;
};

struct records {
    LIST_OF(struct record);
};

/* Every field but the attempt's rows. */
extern const struct schema outcome_schema;

/* A row of the outcome's unit that holds only the verdict on one expected name. */
struct row outcome_expected_row(const struct outcome *outcome, const char *name, const struct answer *answer);

/* A row that is named after the unit's variant. */
struct row outcome_place(const struct outcome *outcome);

/* Whether the suite skips the unit. A benchmark that skips itself has been started, and is not set aside. */
bool outcome_is_set_aside(const struct outcome *outcome);

/* Whether the device is a processor, going by its name or by the hosts that the run was on. */
bool record_device_is_cpu(const struct record *record, const char *device);

struct unit_row {
    struct row row;
    const struct outcome *outcome;
};

struct unit_rows {
    LIST_OF(struct unit_row);
};

/* The rows that the units wrote, and one for each expected row that was not written. Where several variants
 * have a row of the same name and params, each gets SHARED_ROW_PARAM, so that they are separate series. */
struct unit_rows record_unit_rows(struct arena *arena, const struct record *record);

/* The same, each with its job's `versions`, and then the imported rows. */
struct rows record_rows(struct arena *arena, const struct record *record);

/* Adds a later upload of the same run. Adding what is already there changes nothing. */
void record_merge(struct arena *arena, struct record *record, const struct record *more);

#endif
