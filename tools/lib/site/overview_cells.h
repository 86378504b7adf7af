/* The newest verdict on every row, from the code that compare-results uses. */
#ifndef KERNLAP_SITE_OVERVIEW_CELLS_H
#define KERNLAP_SITE_OVERVIEW_CELLS_H

#include "judge/match.h"
#include "judge/waiver.h"
#include "site/site_data.h"

struct overview_cell {
    struct finding finding;
    size_t source;      /* among the data's latest runs */
    const char *family; /* a row at one point on every platform, with its backward */
    enum verdict worst; /* the worst problem in the family, or else VERDICT_SAME */
};

struct overview_cells {
    LIST_OF(struct overview_cell);
    struct strings notes; /* what the gate says of a run as a whole */
    struct ledger ledger; /* the store's, with what the gate would record of the latest runs */
};

/* The families with the worst problems come first. */
struct overview_cells cells_judge(const struct site_data *data, const struct policy *policy,
                                  const struct waivers *waivers);

#endif
