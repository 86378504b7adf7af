#include <stdlib.h>

#include "base/program.h"
#include "base/quantity.h"
#include "readiness.h"
#include "report.h"

enum { MOST_REQUESTS = 16384, MOST_ROUNDS = 100000, MOST_WORDS = 1 << 20 };

struct settings {
    struct load load;
    struct strings worker_urls;
    const char *url, *warmup_rounds, *prompts, *row, *start;
    double wait;
};

#define AT(member) offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"url", "URL", OPTION_TEXT, AT(url), "the endpoint, such as http://HOST/v1/completions"},
    {"workers", "N", OPTION_COUNT, AT(load.workers), "how many workers it has (default: those listed, or 1)"},
    {"worker-urls", "A,B", OPTION_NAMES, AT(worker_urls), "each worker's own endpoint, to warm it directly"},
    {"batch", "N", OPTION_COUNT, AT(load.batch), "concurrent requests in a timed round (default 1)"},
    {"warmup-rounds", "N", OPTION_TEXT, AT(warmup_rounds), "untimed rounds (default 2)"},
    {"rounds", "N", OPTION_COUNT, AT(load.rounds), "timed rounds (default 5)"},
    {"prompts", "FILE", OPTION_TEXT, AT(prompts), "one prompt a line (default: generated ones)",
     .takes = TAKES_FILE},
    {"prompt-words", "N", OPTION_COUNT, AT(load.prompts.words), "words in a generated prompt (default 512)"},
    {"model", "NAME", OPTION_TEXT, AT(load.form.model), "the model to ask for (default: the server's own)"},
    {"max-tokens", "N", OPTION_COUNT, AT(load.form.max_tokens), "output tokens to ask for (default 128)"},
    {"extra", "JSON", OPTION_TEXT, AT(load.form.extra), "more fields, such as '{\"temperature\":0}'"},
    {"timeout", "TIME", OPTION_DURATION, AT(load.timeout), "the limit for one request (default 10m)"},
    {"row", "NAME", OPTION_TEXT, AT(row), "the row of the result lines (default: the suite's variant)"},
    {"wait", "TIME", OPTION_DURATION, AT(wait),
     "measure nothing, but wait this long for the server to be ready"},
    {"start", "COMMAND", OPTION_TEXT, AT(start), "with --wait: start the server first, and leave it running"},
};

static const struct command_spec command = {
    "kernlap-serving",
    "--url URL --workers N --batch N [options]\n--url URL --wait 20m [--start COMMAND]",
    "Measures the throughput and latency of an OpenAI-style completion server, once every worker is warm.",
    options,
    COUNT_OF(options),
    "Without --url, the requests go to the --worker-urls in turn. A bearer token is taken from\n"
    "$" KEY_VARIABLE ". Result lines are appended to $KERNLAP_RESULTS.\n\n"
    "Exit status: 0 fine, 1 a request failed or the server is not ready, 2 bad input, 3 cannot write "
    "results.",
};

static int add_target(struct arena *arena, struct targets *targets, const char *url, const char *option,
                      struct error *err) {
    struct target target;
    if (target_prepare(arena, &target, url, err))
        return fail_within(err, "%s", option);
    LIST_PUSH(arena, targets, target);
    return 0;
}

static int complete_load(struct arena *arena, struct settings *settings, struct error *err) {
    struct load *load = &settings->load;
    int listed = (int)settings->worker_urls.count;
    if (!settings->url && !listed)
        return fail_input(err, "give --url or --worker-urls; see kernlap-serving --help");
    if (settings->start && !settings->wait)
        return fail_input(err, "--start needs --wait");
    if (listed && load->workers && load->workers < listed)
        return fail_input(err, "--workers is %d, but --worker-urls lists %d", load->workers, listed);
    load->workers = load->workers ? load->workers : listed ? listed : 1;
    if (load->batch > MOST_REQUESTS || load->workers > MOST_REQUESTS)
        return fail_input(err, "--batch and --workers may be %d at most", MOST_REQUESTS);
    if (load->prompts.words > MOST_WORDS)
        return fail_input(err, "--prompt-words may be %d at most", MOST_WORDS);
    if (count_parse(&load->warmup_rounds, settings->warmup_rounds, 0, MOST_ROUNDS, err))
        return fail_within(err, "--warmup-rounds");
    if (settings->url && add_target(arena, &load->entrances, settings->url, "--url", err))
        return -1;
    EACH (url, &settings->worker_urls)
        if (add_target(arena, settings->url ? &load->behind : &load->entrances, *url, "--worker-urls", err))
            return -1;
    load->prompts.seed = load->batch;
    if (settings->prompts && prompts_read(arena, &load->prompts, settings->prompts, err))
        return -1;
    return request_form_check(&load->form, err);
}

static int fail_verdict(const char *reason) {
    say("%s: %s", command.name, reason);
    return EXIT_VERDICT;
}

static int measure(struct arena *arena, struct client *client, const struct settings *settings,
                   struct error *err) {
    const char *path = getenv("KERNLAP_RESULTS");
    struct report report = {
        .row = settings->row, .batch = settings->load.batch, .path = path && *path ? path : NULL};
    struct rounds timed = {0};
    if (report_check(&report, err))
        return -1;
    const char *fault = load_run(arena, client, &settings->load, &timed);
    if (fault)
        return report_failure(arena, &report, fault, err) ? -1 : fail_verdict(fault);
    struct figures figures = figures_of(arena, &timed);
    /* A server that does not say why a reply ended may only count otherwise. Its length then names the
     * series. */
    const struct request_form *form = &settings->load.form;
    if (request_form_fixes_length(form) && figures.tokens_per_request < form->max_tokens)
        report.short_length = figures.tokens_per_request;
    if (figures.warning)
        say("warning: %s", figures.warning);
    return report_figures(arena, &report, &figures, err);
}

static int await(struct arena *arena, struct client *client, const struct settings *settings) {
    const char *fault = server_await(arena, client, &settings->load, settings->start, settings->wait);
    return fault ? fail_verdict(fault) : EXIT_FINE;
}

static int run(struct arena *arena, void *context, struct error *err) {
    struct settings *settings = context;
    if (complete_load(arena, settings, err))
        return -1;
    struct client client = client_open();
    int status = settings->wait ? await(arena, &client, settings) : measure(arena, &client, settings, err);
    client_close(&client);
    return status;
}

int main(int argc, char **argv) {
    struct settings settings = {.load = {.form = {.max_tokens = 128},
                                         .prompts.words = 512,
                                         .batch = 1,
                                         .rounds = 5,
                                         .timeout = 10 * MINUTE},
                                .warmup_rounds = "2"};
    return program_run(&command, argc, argv, &settings, NULL, run);
}
