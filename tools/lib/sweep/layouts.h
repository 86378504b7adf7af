/* The layouts in which sweeps leave their traces. Each says which cells there are, and reads no trace. */
#ifndef KERNLAP_SWEEP_LAYOUTS_H
#define KERNLAP_SWEEP_LAYOUTS_H

#include "sweep/listing.h"
#include "sweep/sweep.h"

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
                      const struct sweep_source *source, const struct listing *listing, struct error *err);

/* Finds none if the folder is not laid out as "256thread/nccl_28channels". */
int layout_of_aorta(struct arena *arena, struct found_cells *found, const struct listing *listing,
                    struct error *err);

#endif
