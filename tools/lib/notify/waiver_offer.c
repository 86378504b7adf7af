#include "notify/wording.h"

#include <math.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

#include "base/clock.h"

/* A waiver must outlast the noise of later nights. It leaves as much room as the series' band, within these
 * bounds. */
#define LEAST_ROOM 1.05
#define MOST_ROOM 1.15

/* For a waiver of broken rows that cannot go without a last day. */
enum { BROAD_WAIVER_DAYS = 90 };

/* Not JSON's quoting, which lets characters through that YAML refuses or takes for the end of a line. */
static const char *yaml_string(struct arena *arena, const char *text) {
    struct text quoted = {.arena = arena};
    const uint8_t *at = (const uint8_t *)text_valid_utf8(arena, text);
    text_add(&quoted, "\"");
    ucs4_t character;
    for (const uint8_t *next; (next = u8_next(&character, at)); at = next) {
        if (character == '"' || character == '\\')
            text_add(&quoted, "\\");
        if (uc_is_print(character) && !uc_is_property_format_control(character))
            text_add_bytes(&quoted, (const char *)at, (size_t)(next - at));
        else
            text_add(&quoted, arena_printf(arena, "\\U%08X", character));
    }
    text_add(&quoted, "\"");
    return quoted.bytes;
}

static void add_key(struct text *out, const char *key, const char *value) {
    if (value && *value)
        text_add(out, arena_printf(out->arena, "  %s: %s\n", key, yaml_string(out->arena, value)));
}

/* How many times worse `value` is than `base`, or 1 if that cannot be told. */
static double times_worse(const struct row *series, struct number value, struct number base) {
    const double ratio =
        series->better == BETTER_HIGHER ? base.value / value.value : value.value / base.value;
    return value.known && base.known && !isnan(ratio) ? ratio : 1;
}

/* The loss that a waiver should allow, in whole percent. It is infinite where a count rose from zero. */
static double allowance(const struct incident *incident) {
    const struct row *series = &incident->series;
    const struct number paired = incident->evidence.paired.change;
    const struct number in_pairs = {1 + paired.value, paired.known};
    const double worst = fmax(times_worse(series, incident->after, incident->before),
                              times_worse(series, in_pairs, (struct number){1, true}));
    const double band = times_worse(series, incident->recovery, incident->before);
    const double allowed = worst * fmin(fmax(band, LEAST_ROOM), MOST_ROOM);
    const double loss = series->better == BETTER_HIGHER ? 1 - 1 / allowed : allowed - 1;
    return ceil(100 * loss - 1e-9);
}

/* A waiver of the rows that `names` matches, for as long as this incident lasts. */
static void add_waiver(struct text *out, const struct row *names, const struct incident *incident,
                       double percent) {
    struct arena *arena = out->arena;
    text_add(out, arena_printf(arena, "- row: %s\n", yaml_string(arena, names->name)));
    add_key(out, "suite", names->suite);
    add_key(out, "platform", names->platform);
    add_key(out, "node", names->node);
    text_add(out, names->params.count ? "  params:\n" : "");
    EACH (param, &names->params)
        text_add(out, arena_printf(arena, "    %s: %s\n", yaml_string(arena, param->key),
                                   yaml_string(arena, param->value)));
    add_key(out, "metric", names->metric);
    if (incident->kind == INCIDENT_BROKEN) {
        const int64_t last_day = incident->confirmed.date + BROAD_WAIVER_DAYS * DAY_MILLISECONDS;
        text_add(out, "  verdict: broken\n");
        if (strchr(names->name, '*'))
            text_add(out, arena_printf(arena, "  until: %.10s\n", date_text(arena, last_day)));
    } else {
        add_key(out, "since", incident->since.id);
        if (isfinite(percent))
            text_add(out, arena_printf(arena, "  up-to: %.0f%%\n", percent));
    }
    text_add(out, "  reason: accepted\n");
}

static void add_exact_waivers(struct text *out, const struct incident *incident) {
    struct row names = incident->series;
    if (!incident->rows.count)
        add_waiver(out, &names, incident, allowance(incident));
    EACH (name, &incident->rows) {
        names.name = *name;
        add_waiver(out, &names, incident, allowance(incident));
    }
}

static bool shares_broad_waiver(const struct incident *a, const struct incident *b) {
    return a->kind == b->kind && text_equal(a->since.id, b->since.id) &&
           text_equal(a->series.suite, b->series.suite) && text_equal(a->series.platform, b->series.platform);
}

/* One for each suite and platform, as far as they fit. */
static const char *broad_waivers(struct arena *arena, const struct incidents *open, size_t limit) {
    struct text out = {.arena = arena};
    bool *is_covered = ARENA_ARRAY(arena, bool, open->count);
    for (size_t i = 0; i < open->count; i++) {
        const struct incident *first = &open->items[i];
        if (is_covered[i])
            continue;
        double percent = 0;
        for (size_t j = i; j < open->count; j++)
            if (shares_broad_waiver(first, &open->items[j])) {
                is_covered[j] = true;
                percent = fmax(percent, allowance(&open->items[j]));
            }
        struct text one = {.arena = arena};
        const struct row names = {
            .name = "*", .suite = first->series.suite, .platform = first->series.platform};
        add_waiver(&one, &names, first, percent);
        if (out.length + one.length > limit)
            break;
        text_add(&out, one.bytes);
    }
    return text_string(&out);
}

struct waiver_offer story_waivers(struct arena *arena, const struct story *story, size_t limit) {
    struct incidents open = {0};
    EACH (casualty, story)
        if (casualty->standing == STANDING_OPEN)
            LIST_PUSH(arena, &open, *casualty->incident);
    struct text exact = {.arena = arena};
    EACH (incident, &open) {
        add_exact_waivers(&exact, incident);
        if (exact.length > limit)
            return (struct waiver_offer){broad_waivers(arena, &open, limit), true};
    }
    return (struct waiver_offer){text_string(&exact), false};
}
