/* The JSON of an OpenAI-style completion request, and of its reply. */
#ifndef KERNLAP_SERVING_COMPLETION_H
#define KERNLAP_SERVING_COMPLETION_H

#include "base/text.h"

struct request_form {
    const char *model;
    int max_tokens;
    const char *extra; /* a JSON object of further fields, or NULL */
};

int request_form_check(const struct request_form *form, struct error *err);
const char *request_body(struct arena *arena, const struct request_form *form, const char *prompt);

/* Sets `tokens` and returns NULL, or returns why the reply is no completion. */
const char *reply_fault(const struct text *body, double *tokens);

#endif
