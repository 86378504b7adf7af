/* Reads the variables that `setup` left in $KERNLAP_ENV. */
#ifndef KERNLAP_RUN_SETUP_VARIABLES_H
#define KERNLAP_RUN_SETUP_VARIABLES_H

#include "base/pairs.h"
#include "run/secrets.h"

/* Each line is NAME=VALUE, with the value as it stands, and the last for a name counts. Secrets among them
 * are masked from now on. An error names the line but does not quote it, as it may hold one. */
int setup_variables_read(struct arena *arena, struct pairs *variables, const char *path,
                         struct secrets *secrets, struct error *err);

#endif
