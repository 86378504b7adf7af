/* Keeps an incident for each unit that lacks rows, from the night that it breaks to the night that it works.
 */
#ifndef KERNLAP_HISTORY_BREAKS_H
#define KERNLAP_HISTORY_BREAKS_H

#include "history/incident_keeper.h"
#include "history/nominate.h"

/* The findings of a unit that has an incident get its start and its evidence. */
void breaks_follow(struct judgement *judgement, struct incident_keeper *keeper, const struct past *past,
                   struct nominator *nominator);

#endif
