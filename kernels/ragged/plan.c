/* From the options to a job: the routing, the budgets and what the device grants of them. */
#include "ragged/peers.h"
#include "ragged/rows.h"

#define DEFAULT_SHAPE "T2048_H2048_E8_K2"
#define OPTION(name, value, kind, field, ...)                                                                \
    { name, value, kind, offsetof(struct ragged, options.field), __VA_ARGS__ }

static struct strings phase_names(struct arena *arena) {
    struct strings names = {0};
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        LIST_PUSH(arena, &names, phases[phase].name);
    return names;
}

const struct option_spec ragged_option_specs[RAGGED_OPTION_COUNT] = {
    OPTION("shape", "LABEL", OPTION_TEXT, shape,
           "tokens, hidden size, experts and top k; default " DEFAULT_SHAPE),
    OPTION("routing", "NAME", OPTION_TEXT, routing, "default: uniform", .choices = spread_names),
    OPTION("shard", "I/N", OPTION_TEXT, shard,
           "move the rows of the I-th of N groups of experts; default 0/1"),
    OPTION("capacity", "PERCENT", OPTION_PERCENT, capacity,
           "the buffer, as a share of the balanced load; by default nothing is dropped"),
    OPTION("budget", "A,B", OPTION_NAMES, budgets, "the budgets to compare with the first; default all,half"),
    OPTION("half", NULL, OPTION_FLAG, half,
           "confine every phase to half of the device; short for --budget half"),
    OPTION("confine", "HOW", OPTION_TEXT, confine, "default: auto, which reserves units if it can",
           .choices = CHOICES("auto", "reserve", "cap")),
    OPTION("phase", "A,B", OPTION_NAMES, phases, "run only these; default all four",
           .find_choices = phase_names),
    OPTION("gather-mebibytes", "N", OPTION_COUNT, gather_mebibytes,
           "to gather beside each phase; default as much as the tokens take"),
};

const char ragged_notes[] =
    "The phases are dispatch, combine, combine-bwd and dispatch-bwd. A budget is all, half, a percentage\n"
    "or a count of compute units, or one of those for each phase, as in all/half/25%/16.\n\n"
    "Each budget has a row for each phase, and the rows sort, all-gather and both. The row best-budget has\n"
    "the choice. In a kernlap-collectives program the all-gather is among the ranks; in the others it is a\n"
    "copy within one device. The unused rows of generated buffers hold NaN.";

static int plan_routing(const struct ragged_options *options, struct routing *routing, struct job *job,
                        struct error *err) {
    struct arena *arena = job->arena;
    enum spread spread = SPREAD_UNIFORM;
    job->label = options->shape ? options->shape : DEFAULT_SHAPE;
    if (job->load && (!options->shape || options->routing))
        return fail_input(err,
                          "--load needs --shape, and takes the routing from ids.npy and not from --routing");
    if (routing_parse_shape(routing, job->label, err))
        return fail_within(err, "--shape");
    if (options->shard && routing_parse_shard(routing, options->shard, err))
        return fail_within(err, "--shard");
    if (options->capacity.known && routing_limit(routing, options->capacity.value, err))
        return fail_within(err, "--capacity");
    if (options->routing && spread_parse(&spread, options->routing, routing, err))
        return fail_within(err, "--routing");
    if (!job->load)
        routing_draw(arena, routing, spread, job->seed);
    else if (routing_load(arena, routing, job->load, err))
        return -1;
    routing_sort(arena, routing);
    LIST_PUSH(arena, &job->notes, routing_text(arena, routing));
    return 0;
}

static int parse_budgets(struct ragged *ragged, struct error *err) {
    const struct ragged_options *options = &ragged->options;
    struct arena *arena = ragged->arena;
    if (options->half && options->budgets.count)
        return fail_input(err, "--half cannot go with --budget; name half among the budgets instead");
    const struct strings names =
        options->budgets.count ? options->budgets : strings_split(arena, options->half ? "half" : "all,half");
    EACH (name, &names) {
        struct budget budget;
        if (budget_parse(arena, &budget, *name, ragged->engine.units, err))
            return fail_within(err, "--budget");
        LIST_PUSH(arena, &ragged->budgets, budget);
    }
    return 0;
}

/* Rank 0 reports for all, so what one rank is refused, none keeps. */
static int reserve(struct ragged *ragged, struct grant *grant, struct error *err) {
    const struct team *team = ragged->problem.team;
    int result = ragged->engine.grant(ragged, grant, true, err);
    double refused_rank = result && team ? team->rank : -1;
    if (team && team_largest(team, &refused_rank, err))
        return -1;
    return result == 0 && refused_rank >= 0 ? fail_system(err, "rank %.0f was refused", refused_rank)
                                            : result;
}

static int ask_device(struct ragged *ragged, struct grant *grant, struct error *err) {
    const char *confine = ragged->options.confine;
    const struct grant as_capped = *grant;
    if (text_equal(confine, "cap"))
        return ragged->engine.grant(ragged, grant, false, err);
    if (reserve(ragged, grant, err) == 0) {
        grant->reserved = !grant->shared;
        return 0;
    }
    if (text_equal(confine, "reserve"))
        return fail_within(err, "cannot reserve %d %s", grant->asked, ragged->engine.unit_name);
    grant->granted = as_capped.granted;
    grant->beside = as_capped.beside;
    grant->refusal = arena_copy(ragged->arena, err->message);
    return ragged->engine.grant(ragged, grant, false, err);
}

/* Equal requests share a grant, because a device has few queues for the streams behind them. */
static int obtain_grant(struct ragged *ragged, const struct grant **obtained, int asked, struct error *err) {
    EACH (earlier, &ragged->grants)
        if ((*earlier)->asked == asked) {
            *obtained = *earlier;
            return 0;
        }
    int units = ragged->engine.units;
    bool shared = asked >= units;
    struct grant *grant = ARENA_NEW(ragged->arena, struct grant);
    *grant = (struct grant){asked, shared ? units : asked, shared ? units : units - asked, .shared = shared};
    LIST_PUSH(ragged->arena, &ragged->grants, grant);
    *obtained = grant;
    if (ask_device(ragged, grant, err))
        return -1;
    grant->gather_roams = ragged->problem.team && !shared && !grant->cpus_beside;
    return 0;
}

int ragged_plan(struct ragged *ragged, struct job *job, struct error *err) {
    const struct ragged_engine *engine = &ragged->engine;
    struct ragged_problem *problem = &ragged->problem;
    ragged->arena = job->arena;
    bool runs[PHASE_COUNT];
    const struct strings *wanted = &ragged->options.phases;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        runs[phase] = !wanted->count || strings_contain(wanted, phases[phase].name);
    if (parse_budgets(ragged, err) || plan_routing(&ragged->options, &problem->routing, job, err))
        return -1;
    if (problem->team && peers_require_same_units(problem->team, engine->units, err))
        return -1;
    problem->storage = engine->storage;
    ragged_declare(problem, runs, (size_t)ragged->options.gather_mebibytes << 20, job);
    if (engine->has_memcpy && !problem->team && runs[PHASE_DISPATCH])
        ragged_declare_memcpy(problem, job);
    job->reference_bytes = 3.0 * sizeof(size_t) * (double)routing_slots(&problem->routing);
    EACH (budget, &ragged->budgets) {
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            if (runs[phase] && obtain_grant(ragged, &budget->grants[phase], budget->asked[phase], err))
                return -1;
        ragged_add_rows(ragged, budget, job);
    }
    return 0;
}

void ragged_generate(void *state, uint64_t seed) {
    ragged_fill_inputs(&((const struct ragged *)state)->problem, seed);
}

void ragged_derive(void *state) {
    struct ragged *ragged = state;
    ragged_fill_internals(&ragged->problem);
    ragged_reference_start(ragged->arena, &ragged->reference, &ragged->problem);
}
