/* Guesses a mapping for a file in no known format, from the numbers that stand beside units. A guess is for a
 * person to check, in an error or in a new suite: nothing is gated by it until it is given as options. */
#ifndef KERNLAP_FORMATS_PROPOSAL_H
#define KERNLAP_FORMATS_PROPOSAL_H

#include "formats/mapping.h"

/* Each sets the format and the mapping's options, and returns false if it finds no measurement. They live in
 * the reading's arena. */
bool propose_for_json(struct reading *reading, struct read_options *proposal, const json_t *document);
bool propose_for_table(struct reading *reading, struct read_options *proposal, const char *text);
bool propose_for_text(struct arena *arena, struct read_options *proposal, const char *text);

/* The header of the first table in the text that has numbers below it. Empty if there is none. */
struct strings propose_header(struct reading *reading, const char *text);

/* Whether a field with this name, such as "pid" or "iterations", may differ between two runs of one case. */
bool name_is_incidental(const char *name);

struct read_options proposal_copy(struct arena *arena, const struct read_options *proposal);

/* "--from text --pattern ...", for a shell. */
const char *proposal_as_options(struct arena *arena, const struct read_options *proposal);

#endif
