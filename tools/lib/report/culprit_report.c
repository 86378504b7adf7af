#include "report/reports.h"

#include <math.h>

enum { MOST_CULPRITS = 10, MOST_ROWS = 10 };

struct hit {
    const struct finding *finding;
    const struct culprit *culprit;
};

/* One commit, with each series that it made worse. */
struct blame {
    LIST_OF(struct hit);
};

struct blames {
    LIST_OF(struct blame *);
};

struct writer {
    struct text *out;
    bool is_markdown;
    const char *(*quote)(struct arena *, const char *);
};

static struct blames blames_of(struct arena *arena, const struct judgement *judgement) {
    struct blames blames = {0};
    struct map by_commit = {.arena = arena};
    EACH (finding, judgement)
        EACH (culprit, &finding->culprits) {
            struct blame *blame = ARENA_NEW(arena, struct blame);
            if (finding->verdict == VERDICT_WAIVED)
                continue;
            if (map_add(&by_commit, culprit_commit(culprit), blame))
                LIST_PUSH(arena, &blames, blame);
            blame = map_get(&by_commit, culprit_commit(culprit));
            LIST_PUSH(arena, blame, (struct hit){finding, culprit});
        }
    return blames;
}

const char *paired_support_text(struct arena *arena, const struct paired_change *paired) {
    const char *count = arena_printf(arena, "%d pair%s", paired->pairs, plural((size_t)paired->pairs));
    return paired->low.known && paired->high.known
               ? arena_printf(arena, "%s to %s, %s", change_text(arena, paired->low),
                              change_text(arena, paired->high), count)
               : count;
}

const char *culprit_files_text(struct arena *arena, const struct culprit *culprit, size_t most,
                               const char *(*quote)(struct arena *, const char *)) {
    struct strings named = {0};
    for (size_t i = 0; i < culprit->files.count && i < most; i++)
        LIST_PUSH(arena, &named, quote(arena, culprit->files.items[i]));
    const size_t counted = (size_t)culprit->file_count;
    const size_t total = counted > culprit->files.count ? counted : culprit->files.count;
    if (!named.count)
        return NULL;
    const char *more = total > named.count ? arena_printf(arena, " and %zu more", total - named.count) : "";
    return arena_printf(arena, "%s%s", strings_join(arena, &named, ", "), more);
}

static const char *as_text(const struct writer *writer, const char *text) {
    return writer->quote(writer->out->arena, text);
}

static const char *short_commit(const struct writer *writer, const char *commit) {
    return as_text(writer, arena_printf(writer->out->arena, "%.10s", commit));
}

/* What `line` quotes must have been through as_text. */
static void add_item(const struct writer *writer, const char *line) {
    text_add(writer->out, arena_printf(writer->out->arena, "- %s\n", line));
}

static void add_heading(const struct writer *writer, const struct culprit *culprit) {
    struct arena *arena = writer->out->arena;
    text_add(writer->out,
             arena_printf(arena, writer->is_markdown ? "**Culprit %s:** %s\n\n" : "Culprit %s: %s\n",
                          short_commit(writer, culprit_commit(culprit)),
                          as_text(writer, culprit->subject ? culprit->subject : "")));
    if (culprit->commits.count > 1)
        add_item(writer,
                 arena_printf(arena,
                              "or one of the %zu commit%s before it, from %s, which could not be measured",
                              culprit->commits.count - 1, plural(culprit->commits.count - 1),
                              short_commit(writer, culprit->commits.items[0])));
    if (culprit->author)
        add_item(writer,
                 arena_printf(arena, "by %s%s%s", as_text(writer, culprit->author),
                              culprit->handle ? arena_printf(arena, " (%s)", as_text(writer, culprit->handle))
                                              : "",
                              culprit->pull_request
                                  ? arena_printf(arena, ", in pull request #%d", culprit->pull_request)
                                  : ""));
    const char *files = culprit_files_text(arena, culprit, SIZE_MAX, writer->quote);
    if (files)
        add_item(writer, arena_printf(arena, "changed %s", files));
}

static const char *hit_text(const struct writer *writer, const struct hit *hit) {
    struct arena *arena = writer->out->arena;
    const struct paired_change *paired = &hit->culprit->paired;
    const struct row *row = &hit->finding->row;
    const char *label = as_text(writer, row_label(arena, row));
    if (!paired->change.known)
        return arena_printf(arena, "broke %s", label);
    return arena_printf(arena, "%s: %s %s against the commit before (%s)", label,
                        as_text(writer, row->metric), change_text(arena, paired->change),
                        paired_support_text(arena, paired));
}

static void add_blame(const struct writer *writer, const struct blame *blame) {
    struct arena *arena = writer->out->arena;
    const struct culprit *first = blame->items[0].culprit;
    add_heading(writer, first);
    for (size_t i = 0; i < blame->count && i < MOST_ROWS; i++)
        add_item(writer, hit_text(writer, &blame->items[i]));
    if (blame->count > MOST_ROWS)
        add_item(writer, arena_printf(arena, "and %zu more series", blame->count - MOST_ROWS));
    EACH (kernel, &first->kernels) {
        const double scale = fmax(kernel->base_us, kernel->head_us);
        add_item(writer,
                 arena_printf(arena, "kernel %s: from %s to %s", as_text(writer, kernel->name),
                              value_text(arena, (struct number){kernel->base_us, true}, "us", scale),
                              value_text(arena, (struct number){kernel->head_us, true}, "us", scale)));
    }
    /* An indented line is code in Markdown, whatever it holds. */
    if (first->reproduce)
        text_add(writer->out, arena_printf(arena,
                                           writer->is_markdown ? "\nTo reproduce it:\n\n    %s\n"
                                                               : "- to reproduce it: %s\n",
                                           text_printable(arena, first->reproduce)));
    text_add(writer->out, "\n");
}

void culprits_report(struct text *out, const struct judgement *judgement, enum report_format format) {
    const struct writer writer = {out, format == REPORT_MARKDOWN,
                                  format == REPORT_MARKDOWN ? markdown_text : text_printable};
    const struct blames blames = blames_of(out->arena, judgement);
    for (size_t i = 0; i < blames.count && i < MOST_CULPRITS; i++)
        add_blame(&writer, blames.items[i]);
    if (blames.count > MOST_CULPRITS)
        text_add(out, arena_printf(out->arena, "The table names %zu more culprits.\n\n",
                                   blames.count - MOST_CULPRITS));
}
