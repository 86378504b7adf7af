#include "flow/verdicts.h"

#include <stdio.h>
#include <string.h>

#include "actions/context.h"
#include "actions/outputs.h"
#include "base/draft.h"
#include "base/program.h"
#include "formats/decode.h"

int verdicts_publish(struct arena *arena, const char *markdown, const char *path, struct error *err) {
    if (path && file_replace(path, markdown, strlen(markdown), err))
        return -1;
    return actions_add_summary(arena, markdown, err);
}

int verdicts_tell(struct arena *arena, const struct judgement *judgement, enum report_format format,
                  const char *path, struct error *err) {
    struct strings failures = judgement_failures(arena, judgement),
                   cautions = judgement_cautions(arena, judgement);
    fputs(judgement_report(arena, judgement, format), stdout);
    fflush(stdout);
    actions_annotate_errors(&failures);
    actions_annotate_warnings(&cautions);
    if (verdicts_publish(arena, judgement_report(arena, judgement, REPORT_MARKDOWN), path, err) ||
        actions_set_output(arena, "verdict", conclusion_names[judgement->conclusion], err))
        return -1;
    return judgement->conclusion == GATE_FAIL ? EXIT_VERDICT : EXIT_FINE;
}

int verdicts_comment(struct arena *arena, const char *path, struct comment_target target, struct error *err) {
    enum { LARGEST_REPORT = 256 << 20 };
    static const char *const done[] = {"commented on", "updated the comment on",
                                       "the comment is up to date on"};
    struct text report = {.arena = arena};
    enum comment_outcome outcome = COMMENT_FORBIDDEN;
    if (decode_whole_file(&report, path, LARGEST_REPORT, err) ||
        actions_describe_pull_request(arena, &target, err))
        return -1;
    if (!report.length)
        return fail_input(err, "%s: the report is empty", path);
    if (!target.pull_request)
        return fail_input(err, "this run is for no pull request; name one with --pull-request");
    if (comment_publish(arena, &target, report.bytes, &outcome, err))
        return fail_within(err, "cannot comment on #%d", target.pull_request);
    if (outcome != COMMENT_FORBIDDEN) {
        say("%s #%d", done[outcome], target.pull_request);
        return EXIT_FINE;
    }
    say("note: this token may not comment, as on a fork, or without pull-requests: write; the report is in "
        "the run's summary");
    return actions_add_summary(arena, report.bytes, err);
}
