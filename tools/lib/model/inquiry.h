/* An inquiry: the suspects that a night leaves to be measured in pairs against older commits, and the answers
 * that come back. docs/formats.md describes both files. */
#ifndef KERNLAP_MODEL_INQUIRY_H
#define KERNLAP_MODEL_INQUIRY_H

#include "model/ledger.h"

#define ANSWERS_NAME "kernlap-answers.json"

/* In the order in which they get the time. */
enum suspicion {
    SUSPICION_RISE,    /* history would fail the night for it, so only firm evidence acquits */
    SUSPICION_NOMINEE, /* history is not sure yet, so a few pairs may clear it */
    SUSPICION_KNOWN,   /* it has been confirmed, or its unit broke; only the culprit is sought */
};

struct suspect {
    struct incident incident; /* as it would be stored. Its evidence names the commits, and takes the pairs */
    enum suspicion suspicion;
    double threshold;
};

struct suspects {
    LIST_OF(struct suspect);
};

struct inquiry {
    struct plan
        plan; /* the night's, with one shard for each platform or node, and only the suspects' units */
    struct suspects suspects;
    bool bisects;
};

int inquiry_save(const struct inquiry *inquiry, const char *path, struct error *err);
int inquiry_load(struct arena *arena, struct inquiry *inquiry, const char *path, struct error *err);

/* What one job has found so far. It replaces the file whole, so a kill leaves the state before or after. */
int answers_save(const struct inquiry *inquiry, const struct suspects *suspects, const char *folder,
                 struct error *err);

/* Gives each suspect the fullest evidence that any job below `folder` has for it. The folders of its profiles
 * become paths. A file that cannot be used costs only itself, with a warning. */
void answers_load(struct arena *arena, struct inquiry *inquiry, const char *folder, struct strings *warnings);

#endif
