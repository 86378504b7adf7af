/* Measures an inquiry's suspects, and keeps their answers beside the job's journal. Private to this folder.
 */
#ifndef KERNLAP_RUN_INQUIRY_RUN_H
#define KERNLAP_RUN_INQUIRY_RUN_H

#include "checkout/project.h"
#include "model/inquiry.h"
#include "run/job_state.h"

/* It takes the suspects whose units are on the job's agenda, and adds to their evidence. */
int inquiry_run(struct job_state *state, struct inquiry *inquiry, const struct project *project,
                struct error *err);

#endif
