/* Gives a problem its scratch memory on the device, and queues its kernels in order. */
#include "linattn/gpu/launch.h"

#include <math.h>

#include "device/gpu/gpu.h"
#include "linattn/gpu/call.h"
#include "linattn/linattn.h"

/* Helion's, which suit bf16. */
#define OUTPUT_TOLERANCE 0.02
#define GRADIENT_TOLERANCE 0.05

/* NULL where the problem has no use for it. call.h has their meaning. */
struct scratch {
    struct tensor *starts;
    struct tensor *folded, *update, *d_query, *d_eraser, *d_carried_key, *checkpoints, *anchors;
    struct tensor *states, *d_states, *transitions;
    struct tensor *residual, *d_update, *d_key, *d_gate;
};

enum { MOST_STEPS = 6 };

/* The first is the default. The plain path stays until a GPU has compared the two. */
enum path { PATH_TUNED, PATH_PLAIN };

/* When the tuned path cuts sequences into spans. These are reasoned, and not yet measured. */
enum {
    WANTED_WARPS = 8,       /* on each multiprocessor: about as many as fit there */
    LEAST_SPAN_CHUNKS = 32, /* to repay two more launches, and the states that are stored */
    FEWEST_SPANS = 4,       /* each is swept twice, so two would gain nothing, and three little */
    MOST_SPANS = 32,        /* they are linked one after another */
};

/* How the chunked kernels take one problem. call.h has the meanings. */
struct route {
    bool tuned, scalar;
    size_t spans;
};

struct implementation {
    const char *name;
    void (*declare)(struct scratch *scratch, const struct problem *problem, const struct route *route,
                    struct job *job);
    linattn_step *forward[MOST_STEPS], *backward[MOST_STEPS];
};

struct state {
    struct linattn linattn;
    int kernel; /* the position of --kernel among the implementations */
    int path;   /* --path, as an enum path */
    int spans;  /* --spans, or 0 */
    const struct implementation *implementation;
    struct route route;
    const struct gpu_device *gpu;
    struct scratch scratch;
    size_t chunks; /* in all sequences together */
};

static size_t count_chunks(const struct shape *shape) {
    if (!shape->starts)
        return shape->sequences * ((shape->tokens + GPU_CHUNK - 1) / GPU_CHUNK);
    size_t chunks = 0;
    for (size_t i = 0; i < shape->sequences; i++)
        chunks += (shape_length(shape, i) + GPU_CHUNK - 1) / GPU_CHUNK;
    return chunks;
}

static struct tensor *add_floats(struct job *job, const char *name, struct extents extents) {
    return job_add_tensor(job, name, TENSOR_SCRATCH, extents);
}

static struct tensor *add_bf16(struct job *job, const char *name, struct extents extents) {
    struct tensor *tensor = add_floats(job, name, extents);
    tensor->storage = &storage_bf16;
    return tensor;
}

static void declare_spans(struct scratch *scratch, const struct problem *problem, size_t spans,
                          struct job *job) {
    const struct shape *shape = &problem->shape;
    size_t tasks = shape->sequences * shape->heads, width = (size_t)linattn_width((int)shape->dim);
    const struct extents states = EXTENTS(tasks, spans - 1, width, width);
    scratch->states = add_floats(job, "states", states);
    scratch->transitions =
        add_floats(job, "transitions", problem->variant->delta ? states : EXTENTS(tasks, spans - 1, width));
    if (problem->d_o)
        scratch->d_states = add_floats(job, "d_states", states);
}

static void declare_chunked(struct scratch *scratch, const struct problem *problem, const struct route *route,
                            struct job *job) {
    const struct shape *shape = &problem->shape;
    const struct extents as_q = problem->q->extents;
    size_t width = (size_t)linattn_width((int)shape->dim);
    size_t folded_bytes = route->scalar ? SCALAR_FOLDED_BYTES : FOLDED_BYTES(width);
    scratch->folded =
        add_floats(job, "folded", EXTENTS(shape->heads, count_chunks(shape), folded_bytes / sizeof(float)));
    if (route->spans > 1)
        declare_spans(scratch, problem, route->spans, job);
    if (!problem->d_o)
        return;
    scratch->d_query = add_bf16(job, "d_query", as_q);
    scratch->d_carried_key = add_bf16(job, "d_carried_key", as_q);
    if (problem->variant->delta) {
        scratch->update = add_bf16(job, "update", as_q);
        scratch->d_eraser = add_bf16(job, "d_eraser", as_q);
    }
    if (problem->dg) {
        size_t tasks = shape->sequences * shape->heads, segments = SEGMENTS_IN(shape->tokens);
        scratch->checkpoints = add_bf16(job, "checkpoints", EXTENTS(tasks, segments, width, width));
        scratch->anchors = add_floats(job, "anchors", EXTENTS(tasks, segments, width));
    }
}

static void declare_recurrent(struct scratch *scratch, const struct problem *problem,
                              const struct route *route, struct job *job) {
    (void)route;
    if (!problem->d_o)
        return;
    scratch->residual = add_floats(job, "residual", problem->q->extents);
    scratch->d_update = add_floats(job, "d_update", problem->q->extents);
    scratch->d_key = add_floats(job, "d_key", problem->q->extents);
    scratch->d_gate = add_floats(job, "d_gate", problem->q->extents);
}

/* The first is the default. */
static const struct implementation implementations[] = {
    {"chunked",
     declare_chunked,
     {linattn_fold, linattn_summarise_states, linattn_link_states, linattn_sweep_outputs},
     {linattn_summarise_gradients, linattn_link_gradients, linattn_sweep_values, linattn_sweep_queries,
      linattn_sweep_keys, linattn_unfold}},
    {"recurrent", declare_recurrent, {linattn_recurrent_forward}, {linattn_recurrent_backward}},
};

static struct strings implementation_names(struct arena *arena) {
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(implementations); i++)
        LIST_PUSH(arena, &names, implementations[i].name);
    return names;
}

/* Kernels count tokens, and offsets within a chunk, in 32 bits. */
static int check_shape(const struct shape *shape, struct error *err) {
    if (shape->dim % GPU_DIM_STEP || shape->dim > GPU_LARGEST_DIM)
        return fail_input(err, "D is %zu, but on a GPU it must be a multiple of %d up to %d", shape->dim,
                          GPU_DIM_STEP, GPU_LARGEST_DIM);
    if (shape->batch * shape->tokens > INT32_MAX / 2 || shape->heads * shape->dim > INT32_MAX / GPU_CHUNK)
        return fail_input(err, "it has too many tokens or heads for the GPU kernels");
    return 0;
}

static int check_options(const struct state *state, struct error *err) {
    if (state->kernel != 0 && (state->path == PATH_PLAIN || state->spans))
        return fail_input(err, "%s is for --kernel chunked", state->spans ? "--spans" : "--path plain");
    if (state->path == PATH_PLAIN && state->spans)
        return fail_input(err, "--spans cannot go with --path plain, which never cuts a sequence");
    if (state->spans > MOST_SPANS)
        return fail_input(err, "--spans: %d is more than %d", state->spans, MOST_SPANS);
    return 0;
}

/* A sweep has a warp for each 16 channels of each head of each sequence. */
static size_t choose_spans(const struct shape *shape, int multiprocessors) {
    size_t warps = shape->sequences * shape->heads * ((shape->dim + GPU_CHUNK - 1) / GPU_CHUNK);
    size_t with_room = WANTED_WARPS * (size_t)multiprocessors / warps;
    size_t long_enough = shape_longest(shape) / GPU_CHUNK / LEAST_SPAN_CHUNKS;
    size_t spans = with_room < long_enough ? with_room : long_enough;
    return spans < FEWEST_SPANS ? 1 : spans < MOST_SPANS ? spans : MOST_SPANS;
}

static struct route choose_route(const struct state *state) {
    const struct problem *problem = &state->linattn.problem;
    if (state->path == PATH_PLAIN)
        return (struct route){.spans = 1};
    return (struct route){
        .tuned = true,
        .scalar = problem->variant->decay != DECAY_PER_CHANNEL,
        .spans = state->spans ? (size_t)state->spans
                              : choose_spans(&problem->shape, state->gpu->facts.multiprocessors),
    };
}

/* A call must read each input and write each output once, whatever else it moves. */
static void describe_row(struct row *row, const struct state *state, struct job *job) {
    const struct problem *problem = &state->linattn.problem;
    EACH (tensor, &job->tensors)
        if ((*tensor)->role == TENSOR_INPUT && (*tensor != problem->d_o || row->kind != PASS_FORWARD))
            row->bytes += tensor_device_bytes(*tensor);
    EACH (output, &row->outputs)
        row->bytes += tensor_device_bytes(*output);
    row->work /= 1e3;
    row->rate_unit = "TFLOP/s";
    if (state->implementation != implementations)
        pairs_set(job->arena, &row->params, "kernel", state->implementation->name);
    if (state->path == PATH_PLAIN)
        pairs_set(job->arena, &row->params, "path", "plain");
    if (state->spans)
        pairs_set(job->arena, &row->params, "spans", arena_printf(job->arena, "%d", state->spans));
}

static int plan(void *context, size_t case_index, struct job *job, struct error *err) {
    struct state *state = context;
    struct problem *problem = &state->linattn.problem;
    state->implementation = &implementations[state->kernel];
    if (check_options(state, err) || linattn_plan(&state->linattn, case_index, job, err))
        return -1;
    if (check_shape(&problem->shape, err))
        return fail_within(err, "%s", job->label);
    problem->output_tolerance = OUTPUT_TOLERANCE;
    problem->gradient_tolerance = GRADIENT_TOLERANCE;
    EACH (tensor, &job->tensors)
        if (*tensor != problem->a_log && *tensor != problem->bias && *tensor != problem->lengths)
            (*tensor)->storage = &storage_bf16;
    EACH (row, &job->rows)
        describe_row(row, state, job);

    state->gpu = gpu_of(job->device);
    state->route = choose_route(state);
    state->chunks = count_chunks(&problem->shape);
    state->scratch = (struct scratch){0};
    if (problem->lengths)
        state->scratch.starts = add_floats(
            job, "starts", EXTENTS(problem->shape.sequences, sizeof(struct sequence_start) / sizeof(float)));
    state->implementation->declare(&state->scratch, problem, &state->route, job);
    return 0;
}

static void *on_device(const struct tensor *tensor) {
    return tensor ? tensor->device : NULL;
}

static struct linattn_call call_for(const struct state *state, bool training) {
    const struct problem *problem = &state->linattn.problem;
    const struct shape *shape = &problem->shape;
    const struct scratch *scratch = &state->scratch;
    return (struct linattn_call){
        .decay = problem->variant->decay,
        .delta = problem->variant->delta,
        .fused = problem->variant->fused,
        .training = training,
        .tuned = state->route.tuned,
        .scalar = state->route.scalar,
        .spans = (int)state->route.spans,
        .sequences = (int)shape->sequences,
        .heads = (int)shape->heads,
        .dim = (int)shape->dim,
        .tokens = (int)shape->tokens,
        .chunks = (int)state->chunks,
        .multiprocessors = state->gpu->facts.multiprocessors,
        .query_scale = 1 / sqrtf((float)shape->dim),
        .q = on_device(problem->q),
        .k = on_device(problem->k),
        .v = on_device(problem->v),
        .g = on_device(problem->g),
        .beta = on_device(problem->beta),
        .d_o = on_device(problem->d_o),
        .a_log = on_device(problem->a_log),
        .bias = on_device(problem->bias),
        .lengths = on_device(problem->lengths),
        .o = on_device(problem->o),
        .dq = on_device(problem->dq),
        .dk = on_device(problem->dk),
        .dv = on_device(problem->dv),
        .dg = on_device(problem->dg),
        .dbeta = on_device(problem->dbeta),
        .starts = on_device(scratch->starts),
        .chunked.folded = on_device(scratch->folded),
        .chunked.update = on_device(scratch->update),
        .chunked.d_query = on_device(scratch->d_query),
        .chunked.d_eraser = on_device(scratch->d_eraser),
        .chunked.d_carried_key = on_device(scratch->d_carried_key),
        .chunked.checkpoints = on_device(scratch->checkpoints),
        .chunked.anchors = on_device(scratch->anchors),
        .split.states = on_device(scratch->states),
        .split.d_states = on_device(scratch->d_states),
        .split.transitions = on_device(scratch->transitions),
        .recurrent.residual = on_device(scratch->residual),
        .recurrent.d_update = on_device(scratch->d_update),
        .recurrent.d_key = on_device(scratch->d_key),
        .recurrent.d_gate = on_device(scratch->d_gate),
    };
}

static int queue_steps(linattn_step *const steps[MOST_STEPS], const struct linattn_call *call,
                       struct gpu_stream *stream, struct error *err) {
    for (size_t i = 0; i < MOST_STEPS && steps[i]; i++)
        if (steps[i](call, stream, err))
            return -1;
    return 0;
}

static int launch(void *context, const struct row *row, struct error *err) {
    const struct state *state = context;
    const struct linattn_call call = call_for(state, row->kind == PASS_FORWARD_AND_BACKWARD);
    struct gpu_stream *stream = state->gpu->stream;
    if ((call.lengths && linattn_find_starts(&call, stream, err)) ||
        queue_steps(state->implementation->forward, &call, stream, err))
        return -1;
    return call.training ? queue_steps(state->implementation->backward, &call, stream, err) : 0;
}

static const struct option_spec options[] = {
    LINATTN_OPTIONS,
    {"kernel", "NAME", OPTION_CHOICE, offsetof(struct state, kernel),
     "chunked, the default, on tensor cores; or recurrent, which is simple and slow",
     .find_choices = implementation_names},
    {"path", "NAME", OPTION_CHOICE, offsetof(struct state, path),
     "tuned, the default; or plain, the chunked kernels without its savings",
     .choices = CHOICES("tuned", "plain")},
    {"spans", "N", OPTION_COUNT, offsetof(struct state, spans),
     "cut each sequence into N spans that run side by side; default: by the shape and the device"},
};

const struct benchmark linattn_on_gpu = {
    LINATTN_DESCRIPTOR(options),
    .state_size = sizeof(struct state),
    .plan = plan,
    .launch = launch,
};
