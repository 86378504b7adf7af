#include "ragged/problem.h"

#include <math.h>
#include <string.h>

#include "harness/random.h"
#include "ragged/peers.h"

static size_t row_bytes(const struct ragged_problem *problem) {
    return problem->routing.hidden * (problem->storage ? problem->storage->bytes : ELEMENT_BYTES);
}

static struct tensor *add_rows(const struct ragged_problem *problem, struct job *job, const char *name,
                               enum tensor_role role, bool is_buffer) {
    const struct routing *routing = &problem->routing;
    struct tensor *tensor = job_add_tensor(
        job, name, role, EXTENTS(is_buffer ? routing->capacity : routing->tokens, routing->hidden));
    tensor->storage = problem->storage;
    tensor->padding = is_buffer ? (routing->capacity - routing->kept) * routing->hidden : 0;
    return tensor;
}

static struct tensor_pair add_copy(struct job *job, const char *name, size_t bytes) {
    const struct extents extents = EXTENTS(bytes / ELEMENT_BYTES);
    struct tensor *from =
        job_add_tensor(job, arena_printf(job->arena, "source of %s", name), TENSOR_INPUT, extents);
    struct tensor *to = job_add_tensor(job, name, TENSOR_OUTPUT, extents);
    from->internal = to->internal = true;
    from->unstaggered = to->unstaggered = true;
    return (struct tensor_pair){from, to};
}

void ragged_declare(struct ragged_problem *problem, const bool runs[PHASE_COUNT], size_t gather_bytes,
                    struct job *job) {
    const struct extents slots = EXTENTS(problem->routing.tokens, problem->routing.top_k);
    problem->loaded = job->load != NULL;
    problem->ids = job_add_tensor(job, "ids", TENSOR_INPUT, slots);
    problem->weights = job_add_tensor(job, "w", TENSOR_INPUT, slots);
    problem->rows = job_add_tensor(job, "rows", TENSOR_INPUT, slots);
    problem->ids->type = problem->rows->type = ELEMENT_INT32;
    problem->rows->internal = true;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct phase_facts *facts = &phases[phase];
        if (!runs[phase])
            continue;
        problem->moved[phase].from = add_rows(problem, job, facts->input, TENSOR_INPUT, !facts->to_experts);
        problem->moved[phase].to = add_rows(problem, job, facts->output, TENSOR_OUTPUT, facts->to_experts);
        const char *name = arena_printf(job->arena, "gathered-beside-%s", facts->name);
        size_t bytes = gather_bytes ? gather_bytes : problem->routing.tokens * row_bytes(problem);
        problem->gathered[phase] =
            problem->team ? peers_declare(problem->team, job, name, bytes) : add_copy(job, name, bytes);
    }
}

void ragged_declare_memcpy(struct ragged_problem *problem, struct job *job) {
    problem->copied = add_copy(job, "copied", (size_t)(ragged_bytes(problem, PHASE_DISPATCH) / 2));
}

/* On the way out, a token that has no row is not read. On the way back it is still written, as zeros. */
double ragged_bytes(const struct ragged_problem *problem, enum phase phase) {
    const struct routing *routing = &problem->routing;
    size_t tokens = phases[phase].to_experts ? routing->tokens_kept : routing->tokens;
    return (double)(tokens + routing->kept) * (double)row_bytes(problem);
}

/* As a router's: positive, and adding up to 1 for each token. */
static void fill_weights(const struct tensor *weights, size_t top_k, uint64_t seed) {
    random_normal(weights, seed);
    for (float *token = weights->host; token < (float *)weights->host + weights->count; token += top_k) {
        float sum = 0;
        for (size_t slot = 0; slot < top_k; slot++)
            sum += token[slot] = expf(token[slot]);
        for (size_t slot = 0; slot < top_k; slot++)
            token[slot] /= sum;
    }
}

void ragged_fill_inputs(const struct ragged_problem *problem, uint64_t seed) {
    memcpy(problem->ids->host, problem->routing.ids, problem->ids->host_bytes);
    fill_weights(problem->weights, problem->routing.top_k, seed);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct tensor *input = problem->moved[phase].from;
        if (!input)
            continue;
        random_normal(input, seed);
        /* NaN shows a kernel that reads the padding, even if it multiplies it by zero. */
        for (size_t i = input->count - input->padding; i < input->count; i++)
            ((float *)input->host)[i] = NAN;
    }
}

void ragged_fill_internals(const struct ragged_problem *problem) {
    const uint64_t any_seed = 1;
    memcpy(problem->rows->host, problem->routing.rows, problem->rows->host_bytes);
    for (const struct tensor_pair *each = problem->gathered; each < problem->gathered + PHASE_COUNT; each++) {
        if (each->from && problem->team)
            peers_fill(problem->team, each);
        else if (each->from)
            random_uniform(each->from, any_seed);
    }
    if (problem->copied.from)
        random_uniform(problem->copied.from, any_seed);
}
