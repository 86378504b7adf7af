#include "completion.h"

#include <jansson.h>
#include <stdlib.h>

int request_form_check(const struct request_form *form, struct error *err) {
    static const char *const taken[] = {"model", "prompt", "max_tokens", "stream"};
    if (!text_is_utf8(form->model))
        return fail_input(err, "--model: it is not UTF-8");
    if (!form->extra)
        return 0;
    json_error_t problem;
    json_t *extra = json_loads(form->extra, JSON_REJECT_DUPLICATES, &problem);
    int result = json_is_object(extra)
                     ? 0
                     : fail_input(err, "--extra: it is no JSON object%s%s", extra ? "" : ": ", problem.text);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (json_object_get(extra, taken[i]))
            result = fail_input(err, "--extra: it may not set \"%s\"", taken[i]);
    json_decref(extra);
    return result;
}

const char *request_body(struct arena *arena, const struct request_form *form, const char *prompt) {
    json_t *body =
        json_pack("{s:s,s:s,s:i}", "model", form->model, "prompt", prompt, "max_tokens", form->max_tokens);
    if (form->extra)
        json_object_update_new(body, json_loads(form->extra, 0, NULL));
    char *text = json_dumps(body, JSON_COMPACT);
    if (!text)
        abort(); /* only for lack of memory: the strings were checked */
    const char *kept = arena_copy(arena, text);
    free(text);
    json_decref(body);
    return kept;
}

static const char *completion_fault(const json_t *reply, double *tokens) {
    const json_t *error = json_object_get(reply, "error");
    const json_t *count = json_object_get(json_object_get(reply, "usage"), "completion_tokens");
    size_t index;
    json_t *choice;
    if (error && !json_is_null(error))
        return "the reply holds an error";
    json_array_foreach (json_object_get(reply, "choices"), index, choice) {
        const char *ending = json_string_value(json_object_get(choice, "finish_reason"));
        if (text_equal(ending, "error") || text_equal(ending, "abort"))
            return "the server gave up on the completion";
    }
    if (!json_is_number(count))
        return "the reply has no usage.completion_tokens";
    *tokens = json_number_value(count);
    return *tokens >= 1 && *tokens <= 1e9 ? NULL : "usage.completion_tokens is not a count of one or more";
}

const char *reply_fault(const struct text *body, double *tokens) {
    json_t *reply = json_loadb(text_string(body), body->length, JSON_ALLOW_NUL, NULL);
    const char *fault = reply ? completion_fault(reply, tokens) : "the reply is not JSON";
    json_decref(reply);
    return fault;
}
