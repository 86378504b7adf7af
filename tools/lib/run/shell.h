/* Writes commands as a person would type them into bash. */
#ifndef KERNLAP_RUN_SHELL_H
#define KERNLAP_RUN_SHELL_H

#include "base/text.h"

/* The text as one word, in quotes if it needs them. */
const char *shell_word(struct arena *arena, const char *text);

/* A script that runs these words. A lone word that names no file is taken to be a script already. */
const char *shell_script_of(struct arena *arena, const struct strings *words);

#endif
