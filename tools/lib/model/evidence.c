#include "model/evidence.h"

static const char *const ruling_names[] = {"none", "cleared", "acquitted", "confirmed", NULL};

#define RECORD paired_change
static const struct field paired_change_fields[] = {
    FIELD("change", NUMBER, OPTIONAL, change),
    FIELD("low", NUMBER, OPTIONAL, low),
    FIELD("high", NUMBER, OPTIONAL, high),
    FIELD("pairs", COUNT, OPTIONAL, pairs),
};
static const struct schema paired_change_schema = SCHEMA(paired_change_fields);
#undef RECORD

#define RECORD pair_sample
static const struct field sample_fields[] = {
    FIELD("base", REAL, REQUIRED, value.base),     FIELD("head", REAL, REQUIRED, value.head),
    FIELD("base_best", REAL, REQUIRED, best.base), FIELD("head_best", REAL, REQUIRED, best.head),
    FIELD("build", COUNT, REQUIRED, build),
};
static const struct schema sample_schema = SCHEMA(sample_fields);
#undef RECORD

#define RECORD search_step
static const struct field step_fields[] = {
    FIELD("base", TEXT, REQUIRED, base),
    FIELD("head", TEXT, REQUIRED, head),
    FIELD("is_test", BOOL, OPTIONAL, is_test),
    FIELD_OF("", INLINE, ALWAYS, result, &paired_change_schema),
    FIELD_OF("samples", LIST, OPTIONAL, samples, &sample_schema),
};
static const struct schema step_schema = SCHEMA(step_fields);
#undef RECORD

#define RECORD unfit_commit
static const struct field unfit_fields[] = {
    FIELD("commit", TEXT, REQUIRED, commit),
    FIELD("reason", TEXT, REQUIRED, reason),
};
static const struct schema unfit_schema = SCHEMA(unfit_fields);
#undef RECORD

#define RECORD changed_kernel
static const struct field kernel_fields[] = {
    FIELD("name", TEXT, REQUIRED, name),
    FIELD("base_us", REAL, ALWAYS, base_us),
    FIELD("head_us", REAL, ALWAYS, head_us),
};
static const struct schema kernel_schema = SCHEMA(kernel_fields);
#undef RECORD

static int check_culprit(void *culprit, struct error *err) {
    return ((const struct culprit *)culprit)->commits.count ? 0 : fail_input(err, "a culprit has no commit");
}

#define RECORD culprit
static const struct field culprit_fields[] = {
    FIELD("commits", STRINGS, REQUIRED, commits),
    FIELD("parent", TEXT, REQUIRED, parent),
    FIELD_OF("", INLINE, ALWAYS, paired, &paired_change_schema),
    FIELD("subject", TEXT, OPTIONAL, subject),
    FIELD("author", TEXT, OPTIONAL, author),
    FIELD("handle", TEXT, OPTIONAL, handle),
    FIELD("pull_request", COUNT, OPTIONAL, pull_request),
    FIELD("files", STRINGS, OPTIONAL, files),
    FIELD("file_count", COUNT, OPTIONAL, file_count),
    FIELD("reproduce", TEXT, OPTIONAL, reproduce),
    FIELD("base_profile", TEXT, OPTIONAL, base_profile),
    FIELD("head_profile", TEXT, OPTIONAL, head_profile),
    FIELD_OF("kernels", LIST, OPTIONAL, kernels, &kernel_schema),
};
const struct schema culprit_schema = CHECKED_SCHEMA(culprit_fields, check_culprit);
#undef RECORD

#define RECORD commit_range
static const struct field range_fields[] = {
    FIELD("good", TEXT, OPTIONAL, good),
    FIELD("bad", TEXT, OPTIONAL, bad),
};
const struct schema commit_range_schema = SCHEMA(range_fields);
#undef RECORD

#define RECORD evidence
static const struct field evidence_fields[] = {
    FIELD_OF("", INLINE, ALWAYS, range, &commit_range_schema),
    FIELD_OF("ruling", CHOICE, OPTIONAL, ruling, ruling_names),
    FIELD("reason", TEXT, OPTIONAL, reason),
    FIELD("doubt", TEXT, OPTIONAL, doubt),
    FIELD_OF("", INLINE, ALWAYS, paired, &paired_change_schema),
    FIELD("good_today", NUMBER, OPTIONAL, good_today),
    FIELD_OF("culprits", LIST, OPTIONAL, culprits, &culprit_schema),
    FIELD_OF("left", OBJECT, OPTIONAL, left, &commit_range_schema),
    FIELD("unfinished", BOOL, OPTIONAL, unfinished),
    FIELD("nights", COUNT, OPTIONAL, nights),
    FIELD_OF("steps", LIST, OPTIONAL, steps, &step_schema),
    FIELD_OF("unfit", LIST, OPTIONAL, unfit, &unfit_schema),
};
const struct schema evidence_schema = SCHEMA(evidence_fields);

const char *culprit_commit(const struct culprit *culprit) {
    return culprit->commits.items[culprit->commits.count - 1];
}

static const char *what_pairs_showed(struct arena *arena, const struct evidence *evidence) {
    const struct paired_change *paired = &evidence->paired;
    const char *good = evidence->range.good;
    if (text_equal(good, evidence->range.bad))
        return "the commit is the same as before";
    if (paired->change.known)
        return arena_printf(arena, "%d pair%s against %.10s show%s %+.1f%%", paired->pairs,
                            plural(paired->pairs), good, paired->pairs == 1 ? "s" : "",
                            100 * paired->change.value);
    return evidence->ruling == RULING_CONFIRMED
               ? arena_printf(arena, "commit %.10s still works", good)
               : arena_printf(arena, "commit %.10s did no better when both were run again", good);
}

const char *evidence_ruling_text(struct arena *arena, const struct evidence *evidence) {
    if (!evidence->ruling)
        return evidence->reason ? arena_printf(arena, "not confirmed in pairs: %s", evidence->reason) : NULL;
    const char *shown = what_pairs_showed(arena, evidence);
    if (evidence->ruling == RULING_CONFIRMED)
        return arena_printf(arena, "confirmed: %s", shown);
    return evidence->doubt ? arena_printf(arena, "%s, but that cannot acquit: %s", shown, evidence->doubt)
                           : shown;
}

const char *evidence_search_text(struct arena *arena, const struct evidence *evidence) {
    struct strings commits = {0}, clauses = {0};
    if (evidence->ruling != RULING_CONFIRMED)
        return NULL;
    EACH (culprit, &evidence->culprits)
        LIST_PUSH(arena, &commits,
                  culprit->commits.count == 1
                      ? arena_printf(arena, "%.10s", culprit_commit(culprit))
                      : arena_printf(arena, "one of %.10s..%.10s", culprit->parent, culprit_commit(culprit)));
    if (commits.count)
        LIST_PUSH(
            arena, &clauses,
            arena_printf(arena, "culprit%s: %s", plural(commits.count), strings_join(arena, &commits, ", ")));
    if (evidence->left.good)
        LIST_PUSH(
            arena, &clauses,
            arena_printf(arena, "%.10s..%.10s is left to search", evidence->left.good, evidence->left.bad));
    if (evidence->reason)
        LIST_PUSH(arena, &clauses,
                  evidence->left.good ? evidence->reason
                                      : arena_printf(arena, "no culprit: %s", evidence->reason));
    return clauses.count ? strings_join(arena, &clauses, "; ") : NULL;
}
