/* Where things are in a store: a ref for each month, and in its tree a folder for each run.
 * docs/reference/store.md describes it. Private to this folder. */
#ifndef KERNLAP_STORE_LAYOUT_H
#define KERNLAP_STORE_LAYOUT_H

#include "model/record.h"
#include "store/repository.h"
#include "store/store.h"

struct month {
    const char *ref;
    git_oid commit; /* zero until it has a run */
};

struct months {
    LIST_OF(struct month);
};

/* A run's folder. Names sort by date, and end in the run's key. */
struct run_folder {
    const char *name;
    git_oid tree;
};

struct run_folders {
    LIST_OF(struct run_folder);
};

const char *layout_month_pattern(struct arena *arena, const char *prefix);
const char *layout_month_ref(struct arena *arena, const char *prefix, int64_t date);
const char *layout_ledger_ref(struct arena *arena, const char *prefix);
const char *layout_month_name(const struct month *month); /* "2026-12" */
const char *layout_run_name(struct arena *arena, const struct run_info *run);
const char *layout_key_of_name(const char *name);

/* Oldest first. */
int layout_list_months(struct arena *arena, struct repository *repository, const char *prefix,
                       struct months *months, struct error *err);

/* Appends a file of the tree or commit `root`. */
int layout_read_file(struct repository *repository, const git_oid *root, const char *name,
                     struct text *contents, struct error *err);

/* Oldest first. Refuses a month of a newer format. */
int layout_list_runs(struct arena *arena, struct repository *repository, const struct month *month,
                     struct run_folders *runs, struct error *err);

int layout_read_run(struct arena *arena, struct repository *repository, const struct run_folder *folder,
                    enum store_depth depth, struct record *record, struct error *err);
int layout_write_run(struct repository *repository, const struct record *record, git_oid *tree,
                     struct error *err);

/* Makes a commit that adds or replaces these runs. No ref is moved. */
int layout_commit(struct arena *arena, struct repository *repository, const struct month *month,
                  const struct run_folders *runs, git_oid *commit, struct error *err);

#endif
