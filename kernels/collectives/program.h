/* The command line of kernlap-collectives-cpu, -cuda and -hip. */
#ifndef KERNLAP_COLLECTIVES_PROGRAM_H
#define KERNLAP_COLLECTIVES_PROGRAM_H

#include "collectives/team.h"

/* Returns the exit status. */
int collectives_main(const char *name, const struct team_backend *backend, int argc, char **argv);

#endif
