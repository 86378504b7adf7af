/* An inquiry: the suspects that a night leaves to be measured in pairs against older commits, and the answers
 * that come back. docs/reference/formats.md describes both files. */
#ifndef KERNLAP_MODEL_INQUIRY_H
#define KERNLAP_MODEL_INQUIRY_H

#include "model/finding.h"
#include "model/ledger.h"

#define INQUIRY_NAME "inquiry.json"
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
    const char *node; /* of the job that ran its unit */

    /* For a unit that broke. */
    struct row row;      /* one series that it lacks; with no metric if the unit as a whole went wrong */
    bool broke_in_setup; /* it was never started, as its suite could not be set up */
};

struct suspects {
    LIST_OF(struct suspect);
};

/* How far a night may go. With no time it has no inquiry. */
struct inquiry_terms {
    double seconds; /* for each job */
    bool bisects;
};

struct inquiry {
    /* The night's, with one shard for each platform or node, and only the suspects' units. */
    struct plan plan;
    struct suspects suspects;
    struct inquiry_terms terms;

    /* What `kernlap bisect` was given, which no file keeps. */
    struct strings command; /* in place of a suite */
    struct strings carry;   /* paths that every commit takes from the working files */
};

/* Notes how the finding's unit broke. Returns false if no commit can be to blame, as for a job that was lost.
 */
bool suspect_take_break(struct suspect *suspect, const struct finding *finding);

int inquiry_save(const struct inquiry *inquiry, const char *path, struct error *err);
int inquiry_load(struct arena *arena, struct inquiry *inquiry, const char *path, struct error *err);

/* What one job has found so far. It replaces the file whole, so a kill leaves the state before or after. */
int answers_save(const struct inquiry *inquiry, const struct suspects *suspects, const char *folder,
                 struct error *err);

/* Gives each suspect the fullest evidence that any job below `folder` has for it. The folders of its profiles
 * become paths. A file that cannot be used costs only itself, with a warning. */
void answers_load(struct arena *arena, struct inquiry *inquiry, const char *folder, struct strings *warnings);

#endif
