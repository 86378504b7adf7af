#include "load.h"

/* Prompts `first` onwards, to the targets in turn. */
struct volley {
    const struct targets *targets;
    size_t first, count;
    bool warming;
};

static const char *send_volley(struct arena *arena, struct client *client, const struct load *load,
                               struct volley volley, struct round *round) {
    struct arena scratch = {0};
    bool may_be_cached = load->prompts.lines.count > 0; /* generated ones are new every time */
    *round = (struct round){0};
    for (size_t index = volley.first; index < volley.first + volley.count; index++) {
        const char *prompt = prompt_at(&scratch, &load->prompts, index, volley.warming);
        LIST_PUSH(arena, round,
                  (struct exchange){.target = &volley.targets->items[index % volley.targets->count],
                                    .body = request_body(&scratch, &load->form, prompt, may_be_cached)});
    }
    client_send(arena, client, round, load->timeout);
    bool fixes_length = request_form_fixes_length(&load->form);
    EACH (exchange, round) {
        exchange->body = NULL;
        if (!exchange->fault && fixes_length)
            exchange->fault = length_fault(arena, &exchange->completion, load->form.max_tokens);
    }
    arena_free(&scratch);
    return round_fault(arena, round);
}

static const char *warm_up(struct arena *arena, struct client *client, const struct load *load,
                           size_t index) {
    size_t width = (size_t)(load->batch > load->workers ? load->batch : load->workers);
    struct round round;
    const char *fault = NULL;
    /* A router may favour some workers, so those that are listed are each warmed directly as well. */
    if (load->behind.count)
        fault = send_volley(arena, client, load, (struct volley){&load->behind, index * width, width, true},
                            &round);
    return fault ? fault
                 : send_volley(arena, client, load,
                               (struct volley){&load->entrances, index * width, width, true}, &round);
}

const char *load_run(struct arena *arena, struct client *client, const struct load *load,
                     struct rounds *timed) {
    size_t batch = (size_t)load->batch, warmups = (size_t)load->warmup_rounds;
    for (size_t i = 0; i < warmups; i++) {
        const char *fault = warm_up(arena, client, load, i);
        if (fault)
            return arena_printf(arena, "warm-up round %zu: %s", i + 1, fault);
    }
    for (size_t i = 0; i < (size_t)load->rounds; i++) {
        /* Counted as if the warm-up had been no wider than the batch, so that its width moves no prompt. */
        struct volley volley = {&load->entrances, (warmups + i) * batch, batch, false};
        struct round round;
        const char *fault = send_volley(arena, client, load, volley, &round);
        if (fault)
            return arena_printf(arena, "timed round %zu: %s", i + 1, fault);
        LIST_PUSH(arena, timed, round);
    }
    return NULL;
}
