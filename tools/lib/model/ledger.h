/* What a store knows beside its runs: each slowdown and whether anyone was told of it, and what people have
 * discarded or retired. docs/reference/store.md describes the file. */
#ifndef KERNLAP_MODEL_LEDGER_H
#define KERNLAP_MODEL_LEDGER_H

#include "model/evidence.h"
#include "model/notice.h"

/* Names a run. It has no id if there is none. */
struct run_mark {
    const char *id, *commit;
    int64_t date;
};

enum incident_kind {
    INCIDENT_SLOWDOWN,
    INCIDENT_SHIFT,  /* the level rose, but an old commit is as slow today. Nobody is to blame, and none is
                        told */
    INCIDENT_BROKEN, /* a unit lacks rows. Its series is named after the unit, and has no metric or values */
};

enum incident_state {
    INCIDENT_OPEN,
    INCIDENT_WAIVED,
    INCIDENT_RECOVERED,
    INCIDENT_ENDED, /* its series has left the suite or has a new revision, or its runs were discarded */
};

/* One change for the worse of one series, or of one unit. */
struct incident {
    const char *id;
    struct row series;   /* its name, with the unit, direction, device and revision of the values below */
    const char *unit_id; /* of the unit that measures it; NULL if it was imported */
    enum incident_kind kind;
    enum incident_state state;
    struct run_mark last_good, since; /* the runs on either side of its start */
    struct run_mark confirmed;        /* the run that showed it to last */
    struct run_mark told;             /* the run that failed for it */
    struct run_mark updated;          /* the run that last changed its state */
    struct number before, after;
    struct number recovery; /* a value on the good side of this does not show the slowdown */
    bool gradual;
    const char *reason;       /* what is wrong with a unit, or what changed about the machine in a shift */
    struct strings rows;      /* the names of those that a broken unit lacks */
    struct evidence evidence; /* zeroed if no pairs were ever asked for */
};

struct incidents {
    LIST_OF(struct incident);
};

/* From this date, every slowdown of a suite on a platform is in the ledger or has been told to nobody. */
struct watch {
    const char *suite, *platform;
    int64_t since;
};

struct discard {
    struct run_mark run;
    const char *reason;
};

/* A name that is NULL stands for any. A later run brings the suite or platform back. */
struct retirement {
    const char *suite, *platform;
    int64_t date;
};

/* A zeroed one is empty. */
struct ledger {
    struct incidents incidents;
    struct {
        LIST_OF(struct watch);
    } watches;
    struct {
        LIST_OF(struct discard);
    } discards;
    struct {
        LIST_OF(struct retirement);
    } retirements;
    struct notices notices;
    struct teller teller;
};

extern const struct format ledger_format;
extern const struct schema ledger_schema, incident_schema;

struct run_mark run_mark_of(const struct run_info *run);
bool run_mark_is(const struct run_mark *mark, const struct run_info *run);

/* Whether it has neither recovered nor ended. */
bool incident_is_live(const struct incident *incident);

/* Each returns NULL if there is none. */
const struct watch *ledger_watch_of(const struct ledger *ledger, const char *suite, const char *platform);
const struct discard *ledger_discard_of(const struct ledger *ledger, const struct run_info *run);

/* Whether the suite on that platform has been retired since `date`, which is that of its newest run. */
bool ledger_has_retired(const struct ledger *ledger, const char *suite, const char *platform, int64_t date);

/* A judge whose clock was ahead has left dates after `latest`, which no later run could pass. */
void ledger_correct_dates(struct ledger *ledger, int64_t latest);

/* Takes in the incidents and watches that a judge has added or changed. Another judge may have come first, so
 * the first telling stands, and so does the state that the later run gave. Incidents that have long been over
 * are dropped, which keeps the ledger from growing with the store's age. */
void ledger_merge(struct arena *arena, struct ledger *ledger, const struct ledger *changes);

#endif
