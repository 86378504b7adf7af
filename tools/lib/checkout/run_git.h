/* Runs the git program. Unlike libgit2 it opens every kind of checkout, and it leaves run-shard static. */
#ifndef KERNLAP_CHECKOUT_RUN_GIT_H
#define KERNLAP_CHECKOUT_RUN_GIT_H

#include "base/text.h"

struct git_call {
    const char *folder;
    struct strings arguments; /* those after "git"; no shell sees them */
    struct strings variables; /* NAME=VALUE, in place of the caller's of that name */
};

struct git_answer {
    int status;         /* its exit status, or -1 if it was not started or a signal ended it */
    struct text output; /* may hold NULs */
    struct text errors;
};

/* A list for either member of a call. */
#define GIT_WORDS(...)                                                                                       \
    ((struct strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})

/* Waits for git, and fails with its complaint unless it exits 0; `answer` is filled in either way. git gets
 * no input and asks nothing. Its signals are as usual, whatever the caller blocks or ignores. Variables that
 * would lead it to another repository than the folder's, as in a hook, are left out. */
int run_git(struct arena *arena, const struct git_call *call, struct git_answer *answer, struct error *err);

/* Takes those variables out of our own environment, for the sake of other programs that run git. */
void git_forget_repository(void);

/* For questions that only read. These ask whoever owns the checkout, take no lock and start no monitor. Where
 * git fails, the answer is NULL or empty. */
const char *git_line(struct arena *arena, const char *folder, struct strings arguments);
struct strings git_lines(struct arena *arena, const char *folder, struct strings arguments);
struct strings git_fields(struct arena *arena, const char *folder, struct strings arguments); /* for -z */

/* A token that reads the repository and its submodules. Benchmarks do not inherit it. */
#define CHECKOUT_TOKEN_VARIABLE "KERNLAP_CHECKOUT_TOKEN"

/* Adds the settings with which git offers that token to the workflow's own server, and to no other. They name
 * the variable and not its value. */
void git_offer_token(struct arena *arena, struct strings *settings);

/* Variables that add settings, each "KEY\nVALUE", to those that our own environment gives git. */
struct strings git_settings_as_variables(struct arena *arena, const struct strings *settings);

#endif
