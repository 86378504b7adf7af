/* What kernlap-serving and its example server read. */
#include <math.h>

#include "../../../kernels/serving/completion.h"
#include "../../../kernels/serving/prompts.h"
#include "../properties.h"
#include "targets.h"

/* Its reader of requests is private, and its public functions need a socket. */
#include "../../../kernels/serving/example/http.c" /* NOLINT(bugprone-suspicious-include) */

/* The parts are a reply, and --extra. */
void fuzz_completion(struct trial *trial) {
    struct text reply = trial_part(trial);
    struct completion completion;
    const char *fault = reply_fault(&reply, &completion);
    REQUIRE(fault ? *fault : isfinite(completion.tokens) && completion.tokens >= 1);
    struct request_form form = {.model = "model", .max_tokens = 1, .extra = trial_part(trial).bytes};
    if (!refused(trial, request_form_check(&form, &trial->err), "--extra"))
        require_json(request_body(trial->arena, &form, "prompt", request_form_fixes_length(&form)));
}

void fuzz_prompts(struct trial *trial) {
    const char *path = trial_file(trial, "prompts.txt");
    struct prompts prompts = {0};
    if (refused(trial, prompts_read(trial->arena, &prompts, path, &trial->err), path))
        return;
    REQUIRE(prompts.lines.count);
    for (size_t i = 0; i <= prompts.lines.count; i++) {
        const char *prompt = prompt_at(trial->arena, &prompts, i, false);
        REQUIRE_THAT(*prompt && !strchr(prompt, '\n'), prompt);
        require_json(request_body(trial->arena, &(struct request_form){.model = "model"}, prompt, false));
    }
}

/* The bytes of one connection. A body is always a piece of them. */
void fuzz_http_request(struct trial *trial) {
    FILE *in = fopen(trial_write(trial, "connection", &trial->rest), "re");
    REQUIRE(in);
    for (struct http_call call; read_call(trial->arena, in, &call);) {
        REQUIRE(!strpbrk(call.request_line, "\r\n") && !call.body[call.length]);
        REQUIRE(memmem(trial->rest.bytes, trial->rest.length, call.body, call.length));
    }
    fclose(in);
}
