/* Files of results, as the runs that a comparison needs. */
#ifndef KERNLAP_GATE_RUN_FILE_H
#define KERNLAP_GATE_RUN_FILE_H

#include "formats/read_options.h"
#include "model/record.h"

/* Oldest first: by date, and else as they appear. Shows the reader's warnings. `options` may be NULL. */
int run_file_read_all(struct arena *arena, struct records *runs, const char *path,
                      const struct read_options *options, struct error *err);

/* The file as one run. If it has a series more than once, each suite, platform and node gives its newest run.
 */
int run_file_read(struct arena *arena, struct record *record, const char *path,
                  const struct read_options *options, struct error *err);

/* Most formats name no suite or platform. Where one side names none and the other exactly one, both get it.
 */
void align_places(struct arena *arena, struct record *head, struct rows *base);

#endif
