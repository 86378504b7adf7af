/* A row's outcome, as result lines for the tools and as a line of a table for a person. */
#ifndef KERNLAP_HARNESS_REPORT_H
#define KERNLAP_HARNESS_REPORT_H

#include "harness/benchmark.h"
#include "harness/sampler.h"

struct report {
    const char *path; /* of the result lines; NULL for the table alone */
    int fd;
    int case_width; /* of the table's second column; 0 until the heading is printed */
};

/* Opens the file at once, so that a bad path costs no measuring. NULL or "" is no file. */
int report_open(struct report *report, const char *path, struct error *err);
int report_close(struct report *report, struct error *err);

/* Each has appended its lines, in one write, by the time it returns. */
int report_measured(struct report *report, const struct job *job, const struct row *row,
                    const struct verdict *verdict, const struct samples *samples, struct error *err);
int report_unmeasured(struct report *report, const struct job *job, const struct row *row, const char *status,
                      const char *reason, struct error *err);
int report_conclusion(struct report *report, const struct job *job, const struct conclusion *conclusion,
                      struct error *err);

void report_notes(const struct job *job);

/* For a run that times nothing: a row that was checked, and one that was skipped. Neither has a result line.
 */
void report_checked(const struct job *job, const struct row *row, const struct verdict *verdict);
void report_not_checked(const struct job *job, const struct row *row);

#endif
