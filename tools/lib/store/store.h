/* The store: a git repository that keeps runs. */
#ifndef KERNLAP_STORE_STORE_H
#define KERNLAP_STORE_STORE_H

#include "model/ledger.h"
#include "model/record.h"

/* Outside refs/heads, so that results can share a repository with the code and its clones stay small. */
#define STORE_DEFAULT_REFS "refs/kernlap"

/* A date that is no further ahead than this is put down to clocks that differ. */
#define STORE_CLOCK_SLACK (INT64_C(3600) * 1000)

struct store_address {
    const char *location;
    const char *refs; /* NULL for the default */
};

/* The rows of the option table of each tool that takes a store. `at` is the offset of its address. */
/* clang-format off */
#define STORE_OPTIONS(at, help) \
    {"store", "STORE", OPTION_TEXT, (at) + offsetof(struct store_address, location), help, \
     .takes = TAKES_FOLDER}, \
    {"store-refs", "PREFIX", OPTION_TEXT, (at) + offsetof(struct store_address, refs), \
     "where the store's refs are (default " STORE_DEFAULT_REFS ")"}
/* clang-format on */

/* Whether it is a plain path, and no URL. */
bool store_is_path(const struct store_address *address);

/* Whether it is a path at which there is nothing, not even an empty folder. */
bool store_is_absent(const struct store_address *address);

enum store_depth { STORE_WITHOUT_ROWS, STORE_WITH_ROWS };

#define STORE_ALL_MONTHS SIZE_MAX

struct store_query {
    enum store_depth depth;
    size_t recent_months; /* newest first, from this many months that have runs; 0 for all, oldest first */
    bool may_be_absent;   /* then an absent store has no runs, and is no error */
    const char
        *first_key; /* the run with this key is visited before the other runs that are fetched with it */
    struct ledger *ledger; /* if not NULL, it is set before the first visit */
    struct arena *ledger_arena;
};

/* The record lives in `memory`, which is freed after the visit unless the visitor has taken it with
 * arena_take. Return false to stop. */
typedef bool store_visitor(void *context, const struct record *record, struct arena *memory);

/* A run that has been discarded is handed out as a trial. Older months are fetched only if the visitor goes
 * on. */
int store_read(const struct store_address *address, const struct store_query *query, store_visitor *visit,
               void *context, struct error *err);

struct store_changes {
    size_t added, extended, unchanged;
};

/* Adds the runs, each merged with what the store already has of it. Safe beside any number of other writers.
 * A new run takes its place as placement.h says, which may change its date or make it a trial. */
int store_add(const struct store_address *address, const struct records *runs, struct store_changes *changes,
              struct error *err);

/* Changes the ledger that it is given. It is called again if another writer came first. */
typedef int ledger_editor(void *context, struct arena *arena, struct ledger *ledger, struct error *err);

int store_edit_ledger(const struct store_address *address, ledger_editor *apply, void *context,
                      struct error *err);

/* Edits it with ledger_merge. */
int store_merge_ledger(const struct store_address *address, const struct ledger *changes, struct error *err);

/* Which months go. Give one of the two. */
struct store_cutoff {
    const char *before; /* "2025-01" */
    int keep_months;    /* whole ones, before this month or the store's newest, whichever is earlier */
};

enum month_fate { MONTH_OLD, MONTH_REMOVED, MONTH_ADDED_TO };

struct old_month {
    const char *name, *commit;
    size_t runs;
    enum month_fate fate;
};

struct store_pruning {
    LIST_OF(struct old_month); /* oldest first */
    size_t newer_months;
    bool at_path;
};

/* Finds the old months and, if `remove` is set, removes their refs. No object is touched. A month that an
 * upload adds to meanwhile is kept. After an error, `pruning` still says which months are known to be gone.
 */
int store_prune(struct arena *arena, const struct store_address *address, struct store_cutoff cutoff,
                bool remove, struct store_pruning *pruning, struct error *err);

#endif
