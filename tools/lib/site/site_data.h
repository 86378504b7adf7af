/* One pass over the store, newest run first, that keeps what the site needs of it. tools/dashboard/types.d.ts
 * describes the files that come of it. */
#ifndef KERNLAP_SITE_SITE_DATA_H
#define KERNLAP_SITE_SITE_DATA_H

#include "history/timeline.h"
#include "judge/policy.h"
#include "model/json_out.h"
#include "site/capacity.h"
#include "site/folder.h"
#include "store/store.h"

/* A run in which a row was expected and has no good value. */
struct gap {
    size_t run;
    enum status status;
    const char *reason;
};

struct known_row {
    struct row name;
    const char *key;
    size_t number;
    bool in_nightly; /* a run that is no trial has it */
    struct {
        LIST_OF(struct gap);
    } gaps; /* newest first */
    struct {
        LIST_OF(const struct series *);
    } metrics;
    struct {
        LIST_OF(size_t);
    } baseless_runs; /* the runs read so far that have it, and may still be in need of a base */
};

struct listed_run {
    const struct run_info *info;
    const char *suites, *platforms;
    size_t base;            /* the number of the run that it is usually compared with; 0 if there is none */
    const char *conclusion; /* of its gate, if that was kept */
    struct map versions;    /* from a platform to struct pairs: the driver, and the suites' `versions` */
};

/* Runs are numbered from 0, the newest. */
struct site_data {
    struct arena *arena;
    struct site_folder *site;
    const struct policy *policy;
    struct timeline timeline; /* without trials */
    struct ledger ledger;
    struct {
        LIST_OF(struct listed_run);
    } runs;
    struct {
        LIST_OF(struct known_row *);
    } rows;
    struct map rows_by_key, run_numbers, measure_numbers;
    struct text measures;
    struct capacity capacity;

    /* Each suite's last whole run on each platform, and the partial runs since that have news; newest first.
     */
    struct records latest;
    struct map closed_places;
    struct map newest_runs; /* from a place_key to a date */
};

/* Writes each run's file on the way, and then the lists of runs and rows. */
int site_data_read(struct arena *arena, struct site_data *data, struct site_folder *site,
                   const struct store_address *store, const struct policy *policy, struct error *err);

size_t site_run_number(const struct site_data *data, const struct run_info *run);

/* NULL if the store has no such run. */
const struct listed_run *site_run_at(const struct site_data *data, const struct run_mark *mark);

json_t *site_run_json(const struct listed_run *listed);

/* [suite, platform, node, name, [[param, value], ...]] */
json_t *site_row_json(const struct row *row);
json_t *site_gap_json(size_t number, enum status status, const char *reason);

#endif
