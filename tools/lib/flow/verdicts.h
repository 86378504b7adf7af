/* Gives a judgement to whoever waits for it: a terminal, a file, a workflow and its pull request. */
#ifndef KERNLAP_FLOW_VERDICTS_H
#define KERNLAP_FLOW_VERDICTS_H

#include "notify/comment.h"
#include "report/reports.h"

/* Writes the Markdown to the step's summary, and to `path` unless that is NULL. */
int verdicts_publish(struct arena *arena, const char *markdown, const char *path, struct error *err);

/* Also prints the report and annotates its problems. Returns the exit status that it calls for, or -1. */
int verdicts_tell(struct arena *arena, const struct judgement *judgement, enum report_format format,
                  const char *path, struct error *err);

/* Keeps the report at `path` in one comment on the pull request. The workflow fills in what `target` lacks.
 */
int verdicts_comment(struct arena *arena, const char *path, struct comment_target target, struct error *err);

#endif
