#include "model/inquiry.h"

#include <string.h>

#include "base/draft.h"
#include "base/map.h"

enum { LARGEST_FILE = 512 << 20 };

static const struct format inquiry_format = {"kernlap-inquiry", 1}, answers_format = {"kernlap-answers", 1};
static const char *const suspicion_names[] = {"rise", "nominee", "known", NULL};

#define RECORD suspect
static const struct field suspect_fields[] = {
    FIELD_OF("suspicion", CHOICE, REQUIRED, suspicion, suspicion_names),
    FIELD("threshold", REAL, REQUIRED, threshold),
    FIELD("job_node", TEXT, OPTIONAL, node),
    FIELD("lacking_row", TEXT, OPTIONAL, row.name),
    FIELD("lacking_params", PAIRS, OPTIONAL, row.params),
    FIELD("lacking_metric", TEXT, OPTIONAL, row.metric),
    FIELD("broke_in_setup", BOOL, OPTIONAL, broke_in_setup),
    FIELD_OF("", INLINE, ALWAYS, incident, &incident_schema),
};
static const struct schema suspect_schema = SCHEMA(suspect_fields);
#undef RECORD

#define RECORD inquiry
static const struct field inquiry_fields[] = {
    FIELD("seconds", SECONDS, REQUIRED, terms.seconds),
    FIELD("bisects", BOOL, OPTIONAL, terms.bisects),
    FIELD_OF("suspects", LIST, REQUIRED, suspects, &suspect_schema),
    FIELD_OF("plan", OBJECT, REQUIRED, plan, &plan_schema),
};
static const struct schema inquiry_schema = SCHEMA(inquiry_fields);
#undef RECORD

struct reply {
    const char *id; /* of the suspect's incident */
    struct evidence evidence;
};

struct answers {
    const char *plan; /* the id of the inquiry's */
    LIST_OF(struct reply);
};

#define RECORD reply
static const struct field reply_fields[] = {
    FIELD("id", TEXT, REQUIRED, id),
    FIELD_OF("", INLINE, ALWAYS, evidence, &evidence_schema),
};
static const struct schema reply_schema = SCHEMA(reply_fields);
#undef RECORD

#define RECORD answers
static const struct field answers_fields[] = {
    FIELD("plan", TEXT, REQUIRED, plan),
    FIELD_OF("answers", LIST, ALWAYS, items, &reply_schema),
};
static const struct schema answers_schema = SCHEMA(answers_fields);

bool suspect_take_break(struct suspect *suspect, const struct finding *finding) {
    const struct attempt *attempt = &finding->outcome->attempt;
    suspect->broke_in_setup = attempt->ending == STATUS_NOT_RUN && attempt->reason &&
                              text_starts_with(attempt->reason, "setup failed");
    if (finding->left)
        suspect->row = finding->row;
    return suspect->broke_in_setup || (attempt->number > 0 && !attempt->interrupted);
}

static int save(const struct format *format, const struct schema *schema, const void *record,
                const char *path, struct error *err) {
    struct arena scratch = {0};
    struct text json = {.arena = &scratch};
    codec_write(&json, format, schema, record, ONE_LINE);
    int result = file_replace(path, json.bytes, json.length, err);
    arena_free(&scratch);
    return result;
}

static int load(struct arena *arena, const struct format *format, const struct schema *schema, void *record,
                const char *path, struct error *err) {
    struct text json = {.arena = arena};
    if (file_read(&json, path, LARGEST_FILE, err))
        return -1;
    return codec_read(arena, format, schema, record, text_string(&json), json.length, err)
               ? fail_within(err, "%s", path)
               : 0;
}

int inquiry_save(const struct inquiry *inquiry, const char *path, struct error *err) {
    return save(&inquiry_format, &inquiry_schema, inquiry, path, err);
}

int inquiry_load(struct arena *arena, struct inquiry *inquiry, const char *path, struct error *err) {
    *inquiry = (struct inquiry){0};
    if (load(arena, &inquiry_format, &inquiry_schema, inquiry, path, err))
        return -1;
    EACH (suspect, &inquiry->suspects) {
        const struct commit_range *range = &suspect->incident.evidence.range;
        if (!suspect->incident.unit_id || !range->good || !range->bad)
            return fail_input(err, "%s: the suspect %s lacks its unit or its commits", path,
                              suspect->incident.id);
    }
    return plan_check(&inquiry->plan, err) ? fail_within(err, "%s", path) : 0;
}

int answers_save(const struct inquiry *inquiry, const struct suspects *suspects, const char *folder,
                 struct error *err) {
    struct arena scratch = {0};
    struct answers answers = {.plan = inquiry->plan.id};
    EACH (suspect, suspects)
        LIST_PUSH(&scratch, &answers, (struct reply){suspect->incident.id, suspect->incident.evidence});
    int result =
        save(&answers_format, &answers_schema, &answers, path_join(&scratch, folder, ANSWERS_NAME), err);
    arena_free(&scratch);
    return result;
}

/* A repeated job may have got less far than the one before it. */
static bool is_fuller(const struct evidence *a, const struct evidence *b) {
    if (!a->ruling != !b->ruling)
        return a->ruling != RULING_NONE;
    if (a->unfinished != b->unfinished)
        return !a->unfinished;
    return a->steps.count >= b->steps.count;
}

/* Benchmarks could have written the answers, so a name in them must not lead out of their folder. */
static const char *profile_path(struct arena *arena, const char *folder, const char *name) {
    return name && *name != '.' && !strchr(name, '/') ? path_join(arena, folder, name) : NULL;
}

void answers_load(struct arena *arena, struct inquiry *inquiry, const char *folder,
                  struct strings *warnings) {
    struct map by_id = {.arena = arena}, answered = {.arena = arena};
    struct strings paths = {0};
    struct error err;
    EACH (suspect, &inquiry->suspects)
        map_add(&by_id, suspect->incident.id, &suspect->incident.evidence);
    if (file_exists(folder) && folder_find(arena, &paths, folder, ANSWERS_NAME, &err))
        LIST_PUSH(arena, warnings, arena_copy(arena, err.message));
    EACH (path, &paths) {
        struct answers answers = {0};
        if (load(arena, &answers_format, &answers_schema, &answers, *path, &err)) {
            LIST_PUSH(arena, warnings, arena_copy(arena, err.message));
            continue;
        }
        EACH (answer, &answers) {
            struct evidence *known = map_get(&by_id, answer->id);
            if (!known || !text_equal(answers.plan, inquiry->plan.id))
                continue;
            EACH (culprit, &answer->evidence.culprits) {
                culprit->base_profile = profile_path(arena, path_folder(arena, *path), culprit->base_profile);
                culprit->head_profile = profile_path(arena, path_folder(arena, *path), culprit->head_profile);
            }
            answer->evidence.range = known->range;
            if (map_add(&answered, answer->id, answer) || is_fuller(&answer->evidence, known))
                *known = answer->evidence;
        }
    }
}
