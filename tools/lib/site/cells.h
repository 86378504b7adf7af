/* The newest verdict on every row, from the code that compare-results uses. */
#ifndef KERNLAP_SITE_CELLS_H
#define KERNLAP_SITE_CELLS_H

#include "judge/match.h"
#include "judge/waiver.h"
#include "site/survey.h"

struct cell {
    struct finding finding;
    size_t source;           /* among the survey's latest runs */
    const char *family;      /* a row at one point on every platform, with its backward */
    enum finding_kind worst; /* the gravest problem in the family, or else FOUND_SAME */
};

struct cells {
    LIST_OF(struct cell);
    struct strings notes; /* what the gate says of a run as a whole */
};

/* The families with the gravest problems come first. */
struct cells cells_judge(const struct survey *survey, const struct policy *policy,
                         const struct waivers *waivers);

#endif
