#include "mask/shapes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "mask/spelling.h"

enum { LONGEST_BODY = MASK_REACH - 2 * LONGEST_SHAPE_PREFIX };

/* A token is its prefix and a body of letters, digits and `marks`. */
static const struct token_shape {
    const char *prefix, *marks;
    size_t least, most; /* of the body; 0 for no most */
    size_t least_run;   /* of letters and digits, which tells it from a name like sk-128x128x64-fp16-split */
    bool keeps_prefix;  /* which then is not part of the token */
    bool is_doubtful;
} token_shapes[] = {
    /* GitHub, GitLab, Docker Hub, npm and PyPI. */
    {"ghp_", "", .least = 20},
    {"gho_", "", .least = 20},
    {"ghu_", "", .least = 20},
    {"ghr_", "", .least = 20},
    {"ghs_", "_.-", .least = 20, .least_run = 20},
    {"github_pat_", "_", .least = 20},
    {"glpat-", "_.-", .least = 20},
    {"dckr_pat_", "_-", .least = 20},
    {"npm_", "", .least = 30},
    {"pypi-Ag", "_-", .least = 20},
    /* Hugging Face. Benchmarks have names like hf_BlenderbotSmallForConditionalGeneration. */
    {"hf_", "", .least = 34, .most = 34},
    {"hf_", "", .least = 30, .is_doubtful = true},
    /* NVIDIA, OpenAI and Anthropic, Weights & Biases, AWS and Google. */
    {"nvapi-", "_-", .least = 20},
    {"sk-", "_-", .least = 20, .least_run = 20},
    {"wandb_v1_", "_-", .least = 20},
    {"AKIA", "", .least = 16, .most = 16},
    {"ASIA", "", .least = 16, .most = 16},
    {"AIza", "_-", .least = 35, .most = 35},
    {"ya29.", "_.-", .least = 20},
    /* Slack and Discord. */
    {"xoxb-", "-", .least = 16},
    {"xoxp-", "-", .least = 16},
    {"xapp-", "-", .least = 16},
    {"hooks.slack.com/services/", "/", .least = 16, .keeps_prefix = true},
    {"discord.com/api/webhooks/", "/_-", .least = 16, .keeps_prefix = true},
    /* A JSON web token's header, and the values of HTTP's Authorization. */
    {"eyJhbGci", "_.-", .least = 20},
    {"eyJ0eXAi", "_.-", .least = 20},
    {"eyJraWQi", "_.-", .least = 20},
    {"Bearer ", "_.-~+/=", .least = 16, .keeps_prefix = true},
    {"Bearer ", "_.-~+/=", .least = 8, .least_run = 8, .keeps_prefix = true, .is_doubtful = true},
    {"bearer ", "_.-~+/=", .least = 16, .keeps_prefix = true},
    {"Basic ", "+/=", .least = 16, .keeps_prefix = true, .is_doubtful = true},
    {"basic ", "+/=", .least = 16, .keeps_prefix = true, .is_doubtful = true},
};

/* Each second spelling is JSON's, as some encoders write it. */
static const char *const scheme_ends[] = {"://", ":\\/\\/"};
static const char *const parameter_starts[] = {"?", ";", "&", "\\u0026"};

/* By the end of a parameter's name. The first that fits counts. */
static const struct {
    const char *ending;
    enum certainty certainty;
} secret_parameters[] = {
    {"signature", SECRET_SURE}, {"sig", SECRET_SURE},        {"token", SECRET_SURE},
    {"secret", SECRET_SURE},    {"password", SECRET_SURE},   {"credential", SECRET_SURE},
    {"jwt", SECRET_SURE},       {"hmac", SECRET_SURE},       {"accesskeyid", SECRET_SURE},
    {"apikey", SECRET_SURE},    {"api_key", SECRET_SURE},    {"api-key", SECRET_SURE},
    {"accesskey", SECRET_SURE}, {"access_key", SECRET_SURE}, {"accountkey", SECRET_SURE},
    {"key", SECRET_DOUBTFUL},   {"auth", SECRET_DOUBTFUL},   {"code", SECRET_DOUBTFUL},
    {"pwd", SECRET_DOUBTFUL},   {"passwd", SECRET_DOUBTFUL},
};

void shapes_list_prefixes(void (*visit)(void *context, const char *prefix), void *context) {
    for (size_t i = 0; i < COUNT_OF(token_shapes); i++)
        visit(context, token_shapes[i].prefix);
    for (size_t i = 0; i < COUNT_OF(scheme_ends); i++)
        visit(context, scheme_ends[i]);
    for (size_t i = 0; i < COUNT_OF(parameter_starts); i++)
        visit(context, parameter_starts[i]);
}

static bool is_among(char byte, const char *marks) {
    return byte && strchr(marks, byte);
}

static bool has_at(const struct excerpt *text, size_t at, const char *prefix) {
    return text->bytes[at] == prefix[0] && text_starts_with(text->bytes + at, prefix);
}

static bool has_before(const struct excerpt *text, size_t at, const char *ending) {
    size_t length = strlen(ending);
    return at >= length && strncasecmp(text->bytes + at - length, ending, length) == 0;
}

/* How many letters, digits and marks there are in a row. */
static size_t word_length(const char *bytes, const char *marks, size_t most) {
    size_t length = 0;
    while (length < most && (isalnum((unsigned char)bytes[length]) || is_among(bytes[length], marks)))
        length++;
    return length;
}

static size_t longest_run(const char *bytes, size_t length) {
    size_t longest = 0, run = 0;
    for (size_t i = 0; i < length; i++) {
        run = isalnum((unsigned char)bytes[i]) ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void find_token(const struct excerpt *text, size_t at, const struct token_shape *shape,
                       struct spans *spans) {
    if (!spelling_starts_word(text->bytes, at))
        return;
    size_t body = at + strlen(shape->prefix);
    size_t length = word_length(text->bytes + body, shape->marks, LONGEST_BODY);
    if (length < shape->least || (shape->most && length > shape->most) ||
        longest_run(text->bytes + body, length) < shape->least_run)
        return;
    spans_add(spans, text,
              (struct span){shape->keeps_prefix ? body : at, body + length,
                            shape->is_doubtful ? SECRET_DOUBTFUL : SECRET_SURE});
}

/* What stands before the last '@' of a URL's first part, or 0. People leave '/' and the like unescaped in a
 * password, so those end the search only after a host or a port. */
static size_t login_length(const char *login) {
    size_t length = 0;
    const char *colon = NULL;
    for (const char *at = login; at < login + LONGEST_BODY; at++) {
        if (!isgraph((unsigned char)*at) || is_among(*at, "\"<>") || text_starts_with(at, "://"))
            break;
        bool is_in_password = colon && !length && colon + 1 + strspn(colon + 1, "0123456789") < at;
        if (is_among(*at, "/?#,[\\") && !is_in_password)
            break;
        if (*at == ':' && !colon)
            colon = at;
        if (*at == '@')
            length = (size_t)(at - login);
    }
    return length;
}

static void find_login(const struct excerpt *text, size_t scheme_end, size_t start, struct spans *spans) {
    const char *login = text->bytes + start;
    size_t length = login_length(login);
    if (!length || text_starts_with(login + length, "@sha256:")) /* an image and its digest */
        return;
    /* Over HTTP a token may stand in for the user. Elsewhere a name alone is no secret: ssh://git@host. */
    bool is_http = has_before(text, scheme_end, "http") || has_before(text, scheme_end, "https");
    if (is_http || memchr(login, ':', length))
        spans_add(spans, text, (struct span){start, start + length, SECRET_SURE});
}

static size_t value_length(const char *value) {
    size_t length = 0;
    for (;;) {
        length += word_length(value + length, "%+/=_.~-:!$*@^", LONGEST_BODY - length);
        if (length + 2 > LONGEST_BODY || !text_starts_with(value + length, "\\/"))
            return length;
        length += 2;
    }
}

static void find_parameter(const struct excerpt *text, size_t name, struct spans *spans) {
    enum { LONGEST_NAME = 48, SHORTEST_SECRET = 6 };
    size_t name_end = name + word_length(text->bytes + name, "_-", LONGEST_NAME);
    if (text->bytes[name_end] != '=')
        return;
    for (size_t i = 0; i < COUNT_OF(secret_parameters); i++) {
        if (!has_before(text, name_end, secret_parameters[i].ending))
            continue;
        size_t start = name_end + 1, length = value_length(text->bytes + start);
        bool is_number = strspn(text->bytes + start, "0123456789.") >= length;
        if (length >= SHORTEST_SECRET)
            spans_add(spans, text,
                      (struct span){start, start + length,
                                    is_number ? SECRET_DOUBTFUL : secret_parameters[i].certainty});
        return;
    }
}

void shapes_find_at(const struct excerpt *text, size_t at, struct spans *spans) {
    for (size_t i = 0; i < COUNT_OF(token_shapes); i++)
        if (has_at(text, at, token_shapes[i].prefix))
            find_token(text, at, &token_shapes[i], spans);
    for (size_t i = 0; i < COUNT_OF(scheme_ends); i++)
        if (has_at(text, at, scheme_ends[i]))
            find_login(text, at, at + strlen(scheme_ends[i]), spans);
    for (size_t i = 0; i < COUNT_OF(parameter_starts); i++)
        if (has_at(text, at, parameter_starts[i]))
            find_parameter(text, at + strlen(parameter_starts[i]), spans);
}

/* Only long runs of base64 are hidden, so that a key whose end was never printed does not take the messages
 * after it along. A short run counts too if it is alone on the line after a long one. */
static void find_key_lines(const struct excerpt *text, size_t start, struct spans *spans) {
    enum { SHORTEST_LINE = 16, LONGEST_KEY = LONGEST_BODY };
    bool follows_line = false;
    for (size_t at = start; at < text->to && at < start + LONGEST_KEY && !has_at(text, at, "-----");) {
        size_t length = word_length(text->bytes + at, "+/=", LONGEST_BODY);
        bool is_last_line = follows_line && length && !is_among(text->bytes[at + length], " :");
        if (length >= SHORTEST_LINE || is_last_line)
            spans_add(spans, text, (struct span){at, at + length, SECRET_SURE});
        if (length)
            follows_line = length >= SHORTEST_LINE;
        at += length ? length : 1;
    }
}

void shapes_find_private_keys(const struct excerpt *text, struct spans *spans) {
    static const char mark[] = "PRIVATE KEY-----";
    enum { LONGEST_TITLE = 32 };
    for (size_t at = 0; at < text->to;) {
        const char *found = memmem(text->bytes + at, text->to - at, mark, strlen(mark));
        if (!found)
            return;
        at = (size_t)(found - text->bytes);
        size_t title = at < LONGEST_TITLE ? at : LONGEST_TITLE;
        const char *last_dash = memrchr(found - title, '-', title);
        at += strlen(mark);
        if (last_dash && text_starts_with(last_dash, "-BEGIN "))
            find_key_lines(text, at, spans);
    }
}
