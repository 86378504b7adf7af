/* What one job has to do, and in which order. */
#ifndef KERNLAP_RUN_AGENDA_H
#define KERNLAP_RUN_AGENDA_H

#include "judge/pair_terms.h"
#include "model/record.h"

struct task {
    const struct unit *unit;
    const struct fixture *fixture;
    double limit;                   /* seconds for one attempt; 0: until the deadline */
    int attempts;                   /* so far, earlier jobs' included */
    struct explained_status result; /* of the head's last attempt */
    size_t position;                /* in tonight's rotation */
    bool started;                   /* in this job, as the head */
    int device_faults;              /* how often the device, or `health`, has failed after it */
    bool is_profile; /* its command is the unit's `profile`, for which $KERNLAP_FILES is made */

    /* In a paired run. */
    struct terms terms;
    struct pairing pairing;
    struct sample_table samples; /* of all the pairing */
    int next_build;              /* in which it needs its next pair; 0 if it needs none */
};

struct agenda {
    struct shard shard; /* for "all", the sum of the plan's shards, without units */
    double job_budget;
    LIST_OF(struct task);
    size_t succeeded, skipped; /* units that need no task */
};

/* Checks `shard_id`, which may be "all". */
int agenda_choose(struct arena *arena, struct agenda *agenda, const struct plan *plan, const char *shard_id,
                  struct error *err);

/* Seconds until the deadline: `asked` if that is above 0, else the plan's. In a workflow that is at most
 * one shard's budget, also for "all". In a job that has already used
 * time, it is also early enough to leave half of the reserve for the upload. */
double agenda_deadline(const struct agenda *agenda, double asked, bool in_workflow, double job_seconds_used);

/* Lists the units that have not succeeded in `earlier`, each suite's together. Those that never started come
 * before those that failed, then the plan's turns decide, and then a rotation that depends on the run's id.
 * So a deadline does not cut the same units every night. */
void agenda_fill(struct arena *arena, struct agenda *agenda, const struct plan *plan,
                 const struct record *earlier);

#endif
