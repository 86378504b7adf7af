#include "notify/wording.h"

#include <string.h>

#include "judge/waiver.h"
#include "report/reports.h"

enum {
    MOST_ITEMS = 50, /* of any one list */
    LONGEST_TEXT = 300,
    LONGEST_COMMAND = 4000,
    LARGEST_WAIVERS = 12000,
    SHORT_COMMIT = 10,
};

struct page {
    struct text out;
    const struct story *story;
    const char *home;
    size_t most_items;
};

/* A stranger's text, which stays text and has a bounded size. */
static const char *quoted(struct arena *arena, const char *text) {
    return markdown_text(arena, text_shorten(arena, text_printable(arena, text), LONGEST_TEXT));
}

static bool is_commit_id(const char *text) {
    const size_t length = text ? strlen(text) : 0;
    return length >= 7 && length <= 64 && strspn(text, "0123456789abcdef") == length;
}

static const char *commit_link(const struct page *page, const char *commit) {
    struct arena *arena = page->out.arena;
    if (!is_commit_id(commit))
        return quoted(arena, commit);
    return arena_printf(arena, "[`%.*s`](%s/commit/%s)", SHORT_COMMIT, commit, page->home, commit);
}

static const char *range_link(const struct page *page, struct commit_range range) {
    struct arena *arena = page->out.arena;
    if (!is_commit_id(range.good) || !is_commit_id(range.bad))
        return quoted(arena, arena_printf(arena, "%s..%s", range.good, range.bad));
    return arena_printf(arena, "[`%.*s..%.*s`](%s/compare/%s...%s)", SHORT_COMMIT, range.good, SHORT_COMMIT,
                        range.bad, page->home, range.good, range.bad);
}

static void add_paragraph(struct page *page, const char *markdown) {
    text_add(&page->out, markdown);
    text_add(&page->out, "\n\n");
}

static void add_fact(struct page *page, const char *name, const char *markdown) {
    text_add(&page->out, arena_printf(page->out.arena, "| %s | %s |\n", name, markdown));
}

/* The fence is longer than any run of backticks in the text, which therefore cannot end the block. */
static void add_code(struct page *page, const char *language, const char *text) {
    struct arena *arena = page->out.arena;
    const char *fence = "```";
    while (strstr(text, fence))
        fence = arena_printf(arena, "%s%s", fence, fence);
    const char *last_newline = text_ends_with(text, "\n") ? "" : "\n";
    add_paragraph(page, arena_printf(arena, "%s%s\n%s%s%s", fence, language, text, last_newline, fence));
}

static void add_culprit(struct page *page, const struct culprit *culprit) {
    struct arena *arena = page->out.arena;
    const struct credit credit = story_credit(page->story);
    struct strings others = {0};
    for (size_t i = 0; i + 1 < culprit->commits.count && i < page->most_items; i++)
        LIST_PUSH(arena, &others, commit_link(page, culprit->commits.items[i]));
    if (culprit->commits.count > others.count + 1)
        LIST_PUSH(arena, &others,
                  arena_printf(arena, "and %zu more", culprit->commits.count - 1 - others.count));
    const char *files = culprit_files_text(arena, culprit, page->most_items, quoted);

    add_fact(page, "Culprit", commit_link(page, credit.commit));
    add_fact(page, "---", "---");
    if (culprit->subject)
        add_fact(page, "Subject", quoted(arena, culprit->subject));
    if (credit.handle)
        add_fact(page, "Author", quoted(arena, arena_printf(arena, "@%s", credit.handle)));
    else if (culprit->author)
        add_fact(page, "Author", quoted(arena, culprit->author));
    if (credit.pull_request)
        add_fact(page, "Pull request", arena_printf(arena, "#%d", credit.pull_request));
    if (culprit->commits.count > 1)
        add_fact(page, "Or one of these, which could not be measured", strings_join(arena, &others, ", "));
    add_fact(page, "Measured against", commit_link(page, culprit->parent));
    if (files)
        add_fact(page, "Files", files);
    text_add(&page->out, "\n");
}

/* What is known while there is no culprit. */
static void add_onset(struct page *page, const struct incident *incident) {
    struct arena *arena = page->out.arena;
    const struct evidence *evidence = &incident->evidence;
    const struct commit_range range = {incident->last_good.commit, incident->since.commit};
    struct strings sentences = {0};
    if (range.good && range.bad && text_equal(range.good, range.bad))
        LIST_PUSH(arena, &sentences,
                  arena_printf(
                      arena,
                      "The run before had the same commit, %s, so look at the machine and the dependencies.",
                      commit_link(page, range.bad)));
    else if (range.good && range.bad)
        LIST_PUSH(arena, &sentences,
                  arena_printf(arena, "It began %swithin %s.", incident->gradual ? "by degrees, about " : "",
                               range_link(page, range)));
    LIST_PUSH(arena, &sentences,
              evidence->reason
                  ? arena_printf(arena, "No culprit is known: %s.", quoted(arena, evidence->reason))
                  : "No culprit is known.");
    if (evidence->left.good && evidence->left.bad)
        LIST_PUSH(arena, &sentences,
                  arena_printf(arena, "The search has narrowed it to %s.", range_link(page, evidence->left)));
    add_paragraph(page, strings_join(arena, &sentences, " "));
}

static const char *paired_text(struct arena *arena, const struct paired_change *paired) {
    if (!paired->change.known)
        return NULL;
    return arena_printf(arena, "%s (%s)", change_text(arena, paired->change),
                        paired_support_text(arena, paired));
}

static const char *note_on(struct arena *arena, const struct story *story, const struct casualty *casualty) {
    const struct incident *incident = casualty->incident;
    struct strings clauses = {0};
    if (incident->reason)
        LIST_PUSH(arena, &clauses, incident->reason);
    if (story->culprit && !casualty->culprit)
        LIST_PUSH(arena, &clauses, "it began at the same time, but has not been traced to this commit");
    if (casualty->culprit && incident->evidence.culprits.count > 1)
        LIST_PUSH(arena, &clauses, "another commit has a share in it");
    return strings_join(arena, &clauses, "; ");
}

static void add_casualties(struct page *page) {
    static const struct column columns[] = {
        {"state", false},   {"suite", false},     {"platform", false}, {"node", false}, {"row", false},
        {"params", false},  {"metric", false},    {"before", true},    {"after", true}, {"change", true},
        {"in pairs", true}, {"since run", false}, {"note", false},
    };
    struct arena *arena = page->out.arena;
    const struct story *story = page->story;
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    size_t shown = 0;
    /* Those that are open come first, so that a cut never hides what keeps the issue open. */
    for (enum standing standing = 0; standing < STANDING_COUNT; standing++)
        EACH (casualty, story) {
            if (casualty->standing != standing || shown == page->most_items)
                continue;
            const struct incident *incident = casualty->incident;
            const struct row *row = &incident->series;
            const struct number before = incident->before, after = incident->after;
            const struct number change = {after.value / before.value - 1,
                                          before.known && after.known && before.value > 0};
            const char *problem = incident->kind == INCIDENT_BROKEN ? "broken" : "slower";
            const struct paired_change *paired =
                casualty->culprit ? &casualty->culprit->paired : &incident->evidence.paired;
            table_add_row(
                &table, (const char *[]){
                            standing == STANDING_OPEN ? problem : standing_words[standing], row->suite,
                            row->platform, row->node, row->name, pairs_text(arena, &row->params), row->metric,
                            value_text(arena, before, row->unit, before.value),
                            value_text(arena, after, row->unit, before.value), change_text(arena, change),
                            paired_text(arena, paired), incident->since.id, note_on(arena, story, casualty)});
            shown++;
        }
    table_write(&page->out, &table, REPORT_MARKDOWN);
    text_add(&page->out, "\n");
    if (shown < story->count)
        add_paragraph(page, arena_printf(arena, "%zu more do not fit here.", story->count - shown));
}

/* Only some of a culprit's series may have been profiled. */
static const struct culprit *profiled_culprit(const struct story *story) {
    EACH (casualty, story)
        if (casualty->culprit && casualty->culprit->kernels.count)
            return casualty->culprit;
    return NULL;
}

static void add_kernels(struct page *page, const struct culprit *culprit) {
    static const struct column columns[] = {
        {"kernel that changed", false}, {"before", true}, {"after", true}, {"change", true}};
    struct arena *arena = page->out.arena;
    struct table table = {arena, columns, COUNT_OF(columns), {0}};
    for (size_t i = 0; i < culprit->kernels.count && i < page->most_items; i++) {
        const struct changed_kernel *kernel = &culprit->kernels.items[i];
        const struct number before = {kernel->base_us, true}, after = {kernel->head_us, true};
        const struct number change = {after.value / before.value - 1, before.value > 0};
        table_add_row(&table, (const char *[]){kernel->name, value_text(arena, before, "us", before.value),
                                               value_text(arena, after, "us", before.value),
                                               change_text(arena, change)});
    }
    table_write(&page->out, &table, REPORT_MARKDOWN);
    text_add(&page->out, "\n");
}

static void add_waivers(struct page *page) {
    const struct waiver_offer offer = story_waivers(page->out.arena, page->story, LARGEST_WAIVERS);
    if (!*offer.yaml)
        return;
    text_add(&page->out, "To accept it, add this to your waivers, by default `" DEFAULT_WAIVERS
                         "`, with your own reason.");
    add_paragraph(page, offer.is_broad ? " There are too many rows to name, so it covers whole suites." : "");
    add_code(page, "yaml", offer.yaml);
}

static void add_story(struct page *page) {
    struct arena *arena = page->out.arena;
    const struct story *story = page->story;
    const struct culprit *culprit = story->culprit, *profiled = profiled_culprit(story);
    if (culprit)
        add_culprit(page, culprit);
    else
        add_onset(page, story->items[0].incident);
    add_casualties(page);
    if (profiled)
        add_kernels(page, profiled);
    /* A command that has been cut would do something else. */
    if (culprit && culprit->reproduce && strlen(culprit->reproduce) <= LONGEST_COMMAND) {
        add_paragraph(page, "To reproduce it:");
        add_code(page, "sh", culprit->reproduce);
    }
    add_waivers(page);
    if (story->notice->run_url)
        text_add(&page->out,
                 arena_printf(arena, "[This run](%s) first told of it. ", story->notice->run_url));
    text_add(&page->out,
             "kernlap rewrites this text, and closes the issue once everything in it has recovered or "
             "been waived. If you close it, it stays closed.\n");
}

const char *story_markdown(struct arena *arena, const struct story *story, const char *home, size_t limit) {
    for (size_t most_items = MOST_ITEMS;; most_items /= 2) {
        struct page page = {{.arena = arena}, story, home, most_items};
        add_story(&page);
        if (page.out.length <= limit || most_items == 0)
            return text_valid_utf8(arena, page.out.bytes);
    }
}
