#include "completion.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/hash.h"

int request_form_check(const struct request_form *form, struct error *err) {
    static const char *const taken[] = {"model", "prompt", "max_tokens", "stream"};
    if (form->model && !text_is_utf8(form->model))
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

bool request_form_fixes_length(const struct request_form *form) {
    json_t *extra = form->extra ? json_loads(form->extra, 0, NULL) : NULL;
    const json_t *setting = json_object_get(extra, "ignore_eos");
    bool is_fixed = !setting || json_is_true(setting);
    json_decref(extra);
    return is_fixed;
}

static json_t *plain_body(const char *model, const char *prompt, int max_tokens) {
    return json_pack("{s:s*,s:s,s:i}", "model", model, "prompt", prompt, "max_tokens", max_tokens);
}

/* Takes the body over. */
static const char *body_text(struct arena *arena, json_t *body) {
    char *text = json_dumps(body, JSON_COMPACT);
    if (!text)
        abort(); /* only for lack of memory: the strings were checked */
    const char *kept = arena_copy(arena, text);
    free(text);
    json_decref(body);
    return kept;
}

static void add_extra(json_t *body, const char *text) {
    json_t *extra = json_loads(text, 0, NULL), *value;
    const char *key;
    json_object_foreach (extra, key, value) {
        if (json_is_null(value))
            json_object_del(body, key);
        else
            json_object_set(body, key, value);
    }
    json_decref(extra);
}

const char *request_body(struct arena *arena, const struct request_form *form, const char *prompt,
                         bool may_be_cached) {
    json_t *body = plain_body(form->model, prompt, form->max_tokens);
    json_object_set_new(body, "ignore_eos", json_true());
    /* vLLM shares cached blocks only between requests with the same salt. */
    if (may_be_cached)
        json_object_set_new(body, "cache_salt", json_string(hash_text(arena, hash_unique())));
    if (form->extra)
        add_extra(body, form->extra);
    return body_text(arena, body);
}

const char *probe_body(struct arena *arena, const char *model) {
    return body_text(arena, plain_body(model, "Hello", 1));
}

bool body_names_model(const char *body) {
    return text_starts_with(body, "{\"model\":");
}

static const char *completion_fault(const json_t *reply, struct completion *completion) {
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
        completion->finished_choices += ending != NULL;
    }
    if (!json_is_number(count))
        return "the reply has no usage.completion_tokens";
    completion->tokens = json_number_value(count);
    bool is_count = completion->tokens >= 1 && completion->tokens <= 1e9;
    return is_count ? NULL : "usage.completion_tokens is not a count of one or more";
}

const char *reply_fault(const struct text *body, struct completion *completion) {
    *completion = (struct completion){0};
    json_t *reply = json_loadb(text_string(body), body->length, JSON_ALLOW_NUL, NULL);
    const char *fault = reply ? completion_fault(reply, completion) : "the reply is not JSON";
    json_decref(reply);
    return fault;
}

const char *length_fault(struct arena *arena, const struct completion *completion, int max_tokens) {
    double asked = (double)completion->finished_choices * max_tokens;
    if (completion->tokens >= asked)
        return NULL;
    return arena_printf(arena,
                        "the reply ended after %.0f of %.0f tokens, which would read as a change of speed; "
                        "to time such replies, give --extra '{\"ignore_eos\":false}'",
                        completion->tokens, asked);
}
