/* The JSON of an OpenAI-style completion request, and of its reply. */
#ifndef KERNLAP_SERVING_COMPLETION_H
#define KERNLAP_SERVING_COMPLETION_H

#include "base/text.h"

struct request_form {
    const char *model; /* NULL asks for the one that the server has loaded */
    int max_tokens;
    const char *extra; /* a JSON object of further fields, or NULL. A field that is null is not sent */
};

int request_form_check(const struct request_form *form, struct error *err);

/* True unless `extra` lets the model stop where it likes. */
bool request_form_fixes_length(const struct request_form *form);

/* Asks for all `max_tokens`. With `may_be_cached`, it also asks the server not to use its prefix cache. */
const char *request_body(struct arena *arena, const struct request_form *form, const char *prompt,
                         bool may_be_cached);

/* Asks for one token, with no field that a server might not know. */
const char *probe_body(struct arena *arena, const char *model);

bool body_names_model(const char *body);

struct completion {
    double tokens;
    size_t finished_choices; /* those for which the server says why they ended */
};

/* Fills in the completion and returns NULL, or returns why the reply is none. */
const char *reply_fault(const struct text *body, struct completion *completion);

/* Returns why a completion is too short to be timed, or NULL. */
const char *length_fault(struct arena *arena, const struct completion *completion, int max_tokens);

#endif
