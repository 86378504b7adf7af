/* The layouts in which sweeps leave their traces. Each says which cells there are, and reads no trace. */
#ifndef KERNLAP_SWEEP_LAYOUTS_H
#define KERNLAP_SWEEP_LAYOUTS_H

#include "sweep/sweep.h"

/* What a folder holds that matters to a sweep. Each list is in natural order, so rank2 comes before rank10.
 */
struct sweep_listing {
    struct strings folders, json_files, text_files, journals;
};

/* Looks at any depth. Links to files are followed, and links to folders are not. */
int listing_of(struct arena *arena, struct sweep_listing *listing, const char *root, struct error *err);

/* The JSON files that lie below `folder`. */
struct strings listing_json_below(struct arena *arena, const struct sweep_listing *listing,
                                  const char *folder);

struct found_cell {
    struct cell cell;
    const char *folder;   /* below which a path may name a rank */
    struct strings files; /* which may be traces */
};

struct found_cells {
    LIST_OF(struct found_cell);
};

/* A cell for each unit, with the files of the attempt that counts. Also sets the sweep's run and warnings. */
int layout_of_results(struct arena *arena, struct found_cells *found, struct sweep *sweep,
                      const struct sweep_source *source, const struct sweep_listing *listing,
                      struct error *err);

/* Finds none if the folder is not laid out as "256thread/nccl_28channels". */
int layout_of_aorta(struct arena *arena, struct found_cells *found, const struct sweep_listing *listing,
                    struct error *err);

#endif
