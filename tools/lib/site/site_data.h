/* One pass over the store, newest run first, that keeps what the site needs of it. tools/dashboard/types.d.ts
 * describes the files that come of it. */
#ifndef KERNLAP_SITE_SITE_DATA_H
#define KERNLAP_SITE_SITE_DATA_H

#include "history/timeline.h"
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
};

struct listed_run {
    const struct run_info *info;
    const char *suites, *platforms;
};

/* Runs are numbered from 0, the newest. */
struct site_data {
    struct arena *arena;
    struct site_folder *site;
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
};

/* Writes each run's file on the way, and then the lists of runs and rows. */
int site_data_read(struct arena *arena, struct site_data *data, struct site_folder *site,
                   const struct store_address *store, struct error *err);

size_t site_run_number(const struct site_data *data, const struct run_info *run);
json_t *site_run_json(const struct listed_run *listed);

/* [suite, platform, node, name, [[param, value], ...]] */
json_t *site_row_json(const struct row *row);
json_t *site_gap_json(size_t number, enum status status, const char *reason);

#endif
