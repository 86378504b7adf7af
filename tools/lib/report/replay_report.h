/* The runs that the history gate would have failed, and why. */
#ifndef KERNLAP_REPORT_REPLAY_REPORT_H
#define KERNLAP_REPORT_REPLAY_REPORT_H

#include "judge/replay.h"
#include "report/table.h"

const char *replay_report(struct arena *arena, const struct replay *replay, enum report_format format);

#endif
