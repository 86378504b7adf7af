/* A job's journal: JSON lines, appended as things happen. Each job writes a new one in a folder of its own,
 * so a torn last line is never written after, and folders can be merged without a clash. */
#ifndef KERNLAP_RESULTS_JOURNAL_H
#define KERNLAP_RESULTS_JOURNAL_H

#include "model/attempt.h"
#include "model/job.h"

#define JOURNAL_NAME "kernlap-journal.jsonl"

struct journal_writer {
    const char *folder, *path;
    int fd;
    double opened, synced; /* clock_seconds */
};

/* Makes the job's folder below `results`, and writes the first line. */
int journal_create(struct arena *arena, struct journal_writer *journal, const char *results,
                   const struct plan *plan, const struct job *job, struct error *err);
int journal_start(struct journal_writer *journal, const struct attempt *attempt, struct error *err);
int journal_end(struct journal_writer *journal, const struct attempt *attempt, struct error *err);

/* All of the job's so far. */
int journal_versions(struct journal_writer *journal, const struct pairs *versions, struct error *err);

/* Writes the last line. `stopped` says why the job ended early, or is NULL. */
int journal_finish(struct journal_writer *journal, const char *stopped, struct error *err);
void journal_close(struct journal_writer *journal);

struct journal {
    const char *folder;
    const char *plan; /* its id; NULL if even the first line was cut */
    const char *run;
    struct job job; /* with no id unless the journal was read */
    struct {
        LIST_OF(struct attempt);
    } attempts; /* one that started and never ended is `missing`, with its rows still in its `lines` file */
};

/* Reads as much as is whole. Damaged lines are passed over with a warning, as their neighbours are still good
 * measurements. The journal of a plan other than `plan_id` is read no further than its first line;
 * NULL takes any plan's. */
int journal_read(struct arena *arena, struct journal *journal, const char *path, const char *plan_id,
                 struct strings *warnings, struct error *err);

#endif
