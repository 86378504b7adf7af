/* Checks what platforms.yml passes on to a workflow's job, which GitHub would refuse only once it starts. */
#ifndef KERNLAP_SUITE_JOB_KEYS_H
#define KERNLAP_SUITE_JOB_KEYS_H

#include "yaml/tree.h"

int job_keys_check_container(struct arena *arena, const struct node *container, struct error *err);

/* GitHub evaluates a workflow's own text, and never a matrix's, so `${{ secrets.X }}` would stay as it is. */
int job_keys_refuse_expressions(const struct node *node, struct error *err);

#endif
