/* What a pull request's gate said, as the store keeps it with the run. The pairs themselves are not kept. */
#ifndef KERNLAP_MODEL_GATE_REPORT_H
#define KERNLAP_MODEL_GATE_REPORT_H

#include "model/finding.h"

struct gate_report {
    struct judgement judgement;
    struct {
        LIST_OF(struct finding);
    } ungated; /* what the same pairs show of the metrics that the gate does not look at */
};

/* The report is for all of the record's units, and replaces any earlier one for the same. */
void gate_report_attach(struct arena *arena, struct record *record, const struct gate_report *report);

/* Reads all of the record's reports as one, which has the worst of their conclusions. */
int gate_report_of(struct arena *arena, struct gate_report *report, const struct record *record,
                   struct error *err);

#endif
