#include "model/gate_report.h"

#include <string.h>

#include "base/hash.h"

#define RECORD gate_report
static const struct field gate_report_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, judgement, &judgement_schema),
    FIELD_OF("ungated", LIST, OPTIONAL, ungated, &finding_schema),
};
static const struct schema gate_report_schema = SCHEMA(gate_report_fields);
#undef RECORD

void gate_report_attach(struct arena *arena, struct record *record, const struct gate_report *report) {
    struct text json = {.arena = arena};
    uint64_t units = 0; /* a sum, as a new plan may put them in another order */
    EACH (outcome, &record->outcomes)
        units += hash_add(HASH_START, outcome->unit.id);
    codec_write(&json, NULL, &gate_report_schema, report, ONE_LINE);
    LIST_PUSH(arena, &record->gates, (struct kept_gate){hash_text(arena, units), text_string(&json)});
}

static void add_report(struct arena *arena, struct gate_report *whole, const struct gate_report *part) {
    struct judgement *judgement = &whole->judgement;
    EACH (finding, &part->judgement)
        LIST_PUSH(arena, judgement, *finding);
    EACH (finding, &part->ungated)
        LIST_PUSH(arena, &whole->ungated, *finding);
    EACH (note, &part->judgement.notes)
        LIST_PUSH(arena, &judgement->notes, *note);
    EACH (note, &part->judgement.review)
        LIST_PUSH(arena, &judgement->review, *note);
    if (part->judgement.conclusion > judgement->conclusion)
        judgement->conclusion = part->judgement.conclusion;
    judgement->base_commit = part->judgement.base_commit;
    judgement->head_commit = part->judgement.head_commit;
}

int gate_report_of(struct arena *arena, struct gate_report *report, const struct record *record,
                   struct error *err) {
    *report = (struct gate_report){.judgement.arena = arena};
    EACH (gate, &record->gates) {
        struct gate_report part = {0};
        if (codec_read(arena, NULL, &gate_report_schema, &part, gate->report, strlen(gate->report), err))
            return fail_within(err, "the verdicts of run %s", record->run.id);
        add_report(arena, report, &part);
    }
    return 0;
}
