/* Which code a folder holds. */
#ifndef KERNLAP_CHECKOUT_CHECKOUT_H
#define KERNLAP_CHECKOUT_CHECKOUT_H

#include "base/text.h"

enum checkout_state { CHECKOUT_NONE, CHECKOUT_UNREADABLE, CHECKOUT_READ };

struct checkout {
    enum checkout_state state;
    const char *top;     /* its outermost folder, unless there is none */
    const char *problem; /* why it is unreadable */

    /* The rest is known only once it is read. */
    const char *commit; /* NULL before the first */
    const char *branch; /* NULL on a detached HEAD */
    const char
        *default_branch;    /* the one that origin/HEAD names, else main, else master; NULL if none exists */
    bool on_default_branch; /* a detached HEAD is, at that branch's tip here or at origin */
    bool dirty;             /* tracked files differ from the commit's, in a submodule too */
    const char *code;       /* a hash of the commit and of those differences */
};

/* Reads the checkout that the folder is in, whoever owns it. It takes no lock there, leaves the index as it
 * is, fetches nothing, and runs no program that the repository configures. */
struct checkout checkout_read(struct arena *arena, const char *folder);

#endif
