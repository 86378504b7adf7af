/* The steps that the harness takes a planned job through. */
#ifndef KERNLAP_HARNESS_JOB_H
#define KERNLAP_HARNESS_JOB_H

#include "harness/benchmark.h"

/* Refuses a job that the host or the device cannot hold. Call job_release whether or not it succeeds. */
int job_allocate(struct job *job, struct error *err);
void job_release(struct job *job);

/* Reads each input from `job->load`. One that is not finite is refused. */
int job_load_inputs(const struct job *job, struct error *err);

/* Writes the tensors of one role into the folder, making it if need be. */
int job_save(const struct job *job, enum tensor_role role, const char *folder, struct error *err);

/* Renews every guard, and copies the inputs to the device. */
int job_upload(const struct job *job, struct error *err);

/* Fills the row's outputs with NaN, so that nothing left by an earlier call can pass for a result. */
int job_poison(const struct job *job, const struct row *row, struct error *err);

/* Copies the row's outputs from the device, and checks that they are finite and that their padding and every
 * guard are intact. */
int job_inspect(const struct job *job, const struct row *row, struct verdict *verdict, struct error *err);

#endif
