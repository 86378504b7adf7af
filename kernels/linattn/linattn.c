#include "linattn/linattn.h"

#include "base/file.h"
#include "harness/npy.h"

const char linattn_usage[] = "[--variant A,B] [--shape LABEL] [options]\n"
                             "--variant NAME [--load DIR] [--save DIR]";

const char linattn_notes[] =
    "Variants with the rows NAME and NAME-bwd, which times a forward and then a backward:\n"
    "  vanilla_linear_attn simple_gla retention full_gla delta_rule gated_delta_rule kda\n"
    "Forward only:\n"
    "  kda_fused kda_varlen\n\n"
    "A shape gives the batch, tokens, heads and head size. kda_varlen also takes T tokens packed as\n"
    "1, 6 or 8 sequences: fixed_T8192_H96_D128, ragged_T8192_H96_D128, uniform_T8192_H96_D128.";

static int select_variants(struct linattn *linattn, struct arena *arena, size_t *count, struct error *err) {
    bool packed = linattn->shape.starts != NULL;
    *count = 0;
    for (size_t i = 0; i < VARIANT_COUNT && !linattn->variant_names.count; i++)
        if (variants[i].varlen || !packed)
            linattn->cases[(*count)++] = &variants[i];
    EACH (name, &linattn->variant_names) { /* they are distinct, so the known ones fit */
        const struct variant *variant;
        if (variant_find(arena, &variant, *name, err))
            return fail_within(err, "--variant");
        if (packed && !variant->varlen)
            return fail_input(err,
                              "--shape: %s is for kda_varlen; %s takes a shape like " LINATTN_DEFAULT_LABEL,
                              linattn->label, variant->name);
        linattn->cases[(*count)++] = variant;
    }
    return 0;
}

int linattn_select(void *state, struct arena *arena, const char *load, size_t *case_count,
                   struct error *err) {
    struct linattn *linattn = state;
    if (load && linattn->label)
        return fail_input(err, "--shape cannot go with --load, which takes the shape from q.npy");
    if (load && linattn->variant_names.count != 1)
        return fail_input(err, "--load needs --variant, with one name");
    if (!linattn->label)
        linattn->label = LINATTN_DEFAULT_LABEL;
    if (!load && shape_parse(arena, &linattn->shape, linattn->label, err))
        return fail_within(err, "--shape");
    if (select_variants(linattn, arena, case_count, err))
        return -1;
    if (!load)
        return 0;
    const struct shape *shape = &linattn->shape;
    if (shape_load(arena, &linattn->shape, load, linattn->cases[0]->varlen, err))
        return -1;
    linattn->label =
        arena_printf(arena, "B%zu_T%zu_H%zu_D%zu", shape->batch, shape->tokens, shape->heads, shape->dim);
    return 0;
}

int linattn_plan(struct linattn *linattn, size_t case_index, struct job *job, struct error *err) {
    const struct variant *variant = linattn->cases[case_index];
    bool backward = !variant->fused;
    if (job->load) {
        const char *path = npy_path(job->arena, job->load, "do");
        backward = file_exists(path);
        if (backward && variant->fused)
            return fail_input(err, "%s: asks for a backward, which %s does not have", path, variant->name);
    }
    job->label = linattn->label;
    linattn->problem = (struct problem){.variant = variant, .shape = linattn->shape};
    problem_declare(&linattn->problem, backward, job);
    return 0;
}

void linattn_generate(void *state, uint64_t seed) {
    problem_generate(&((const struct linattn *)state)->problem, seed);
}

void linattn_verify(void *state, const struct row *row, struct verdict *verdict) {
    problem_verify(&((const struct linattn *)state)->problem, row->kind, verdict);
}
