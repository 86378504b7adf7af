/* Paths that lead into the user's checkout. A command that kept one would measure the checkout itself, from
 * whichever copy of the project it was started. */
#ifndef KERNLAP_CHECKOUT_OWN_PATHS_H
#define KERNLAP_CHECKOUT_OWN_PATHS_H

#include "checkout/project.h"

/* A word or a script, with each absolute path into the checkout made relative to the current folder. */
const char *own_paths_relative(struct arena *arena, const struct project *project, const char *text);

/* A program of a Python environment, such as .venv/bin/python, would go round the environment that `setup`
 * installs into. This leaves only its name in the command, and puts its folder first on our own PATH. Returns
 * the environment's folder, or NULL if the command names none. */
const char *own_paths_activate_python(struct arena *arena, const struct project *project,
                                      struct strings *command);

/* NAME=VALUE for each of our search paths, such as PYTHONPATH, that leads into the checkout, and with `copy`
 * in the checkout's place. */
struct strings own_paths_variables(struct arena *arena, const struct project *project, const char *copy);

#endif
