/* What a folder holds that matters to a sweep. */
#ifndef KERNLAP_SWEEP_LISTING_H
#define KERNLAP_SWEEP_LISTING_H

#include "base/text.h"

/* Each is in natural order, so rank2 comes before rank10. */
struct listing {
    struct strings folders, json_files, text_files, journals;
};

/* Looks at any depth. Links to files are followed, and links to folders are not. */
int listing_of(struct arena *arena, struct listing *listing, const char *root, struct error *err);

/* The JSON files that lie below `folder`. */
struct strings listing_json_below(struct arena *arena, const struct listing *listing, const char *folder);

#endif
