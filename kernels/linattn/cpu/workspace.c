#include "linattn/cpu/workspace.h"

/* Hands out consecutive pieces of a block. Without one it only adds up their sizes. */
struct carver {
    float *block;
    size_t used;
};

static size_t width_for(size_t dim) {
    return (dim + MATRIX_STEP - 1) / MATRIX_STEP * MATRIX_STEP;
}

/* Rows a large power of two apart would crowd into a few cache sets. */
static size_t pitch_for(size_t columns) {
    return columns % 128 == 0 ? columns + MATRIX_STEP : columns;
}

static struct matrix carve(struct carver *carver, size_t rows, size_t length) {
    struct matrix matrix = {.rows = rows, .columns = width_for(length), .length = length};
    matrix.pitch = pitch_for(matrix.columns);
    matrix.at = carver->block ? carver->block + carver->used : NULL;
    carver->used += rows * matrix.pitch;
    return matrix;
}

/* It keeps the pitch of a whole row, which a scan needs. */
static struct matrix narrowed(struct matrix matrix, size_t length) {
    matrix.columns = width_for(length);
    matrix.length = length;
    return matrix;
}

static struct matrix carve_triangle(struct carver *carver) {
    struct matrix matrix = carve(carver, CHUNK, CHUNK);
    matrix.lower = true;
    return matrix;
}

static void carve_chunk(struct carver *carver, struct chunk *chunk, size_t dim, size_t values) {
    struct matrix *by_token[] = {&chunk->query, &chunk->key,     &chunk->update, &chunk->d_output,
                                 &chunk->d_key, &chunk->d_value, &chunk->eraser, &chunk->residual,
                                 &chunk->decay, &chunk->growth};
    chunk->whole_decay = carve(carver, 1, dim).at;
    for (size_t i = 0; i < sizeof by_token / sizeof *by_token; i++)
        *by_token[i] = carve(carver, CHUNK, dim);
    chunk->update = narrowed(chunk->update, values);
    chunk->residual = narrowed(chunk->residual, values);
    chunk->d_state = carve(carver, width_for(dim), dim);
}

static struct workspace carve_workspace(struct carver *carver, size_t dim, size_t values) {
    size_t width = width_for(dim);
    struct workspace work = {.dim = dim, .values = values, .width = width};
    struct matrix *by_token[] = {&work.d_update, &work.d_query, &work.d_eraser, &work.d_gate};
    work.state = carve(carver, width, values);
    work.transposed = carve(carver, width, CHUNK);
    work.overlaps = carve_triangle(carver);
    work.bias = carve(carver, 1, dim).at;
    work.output = narrowed(carve(carver, CHUNK, dim), values);
    for (size_t i = 0; i < sizeof by_token / sizeof *by_token; i++)
        *by_token[i] = carve(carver, CHUNK, dim);
    work.running_dg = carve(carver, 1, dim).at;
    work.d_state = carve(carver, width, dim);
    work.d_update_transposed = carve(carver, width, CHUNK);
    work.scores = carve_triangle(carver);

    struct carver measure = {0};
    carve_chunk(&measure, &(struct chunk){0}, dim, values);
    work.chunk_floats = measure.used;
    work.chunks = carve(carver, 0, 0).at;
    return work;
}

size_t workspace_floats(size_t dim, size_t backward_tokens) {
    /* Under the strongest decay every token is a chunk. Otherwise most of this is never touched. */
    size_t chunks = backward_tokens < SEGMENT ? backward_tokens : SEGMENT;
    struct carver measure = {0};
    size_t chunk_floats = carve_workspace(&measure, dim, dim).chunk_floats;
    return measure.used + (chunks ? chunks : 1) * chunk_floats;
}

struct workspace workspace_in(float *scratch, size_t dim, size_t values) {
    return carve_workspace(&(struct carver){.block = scratch}, dim, values);
}

void workspace_chunk(struct chunk *chunk, const struct workspace *workspace, size_t index) {
    carve_chunk(&(struct carver){workspace->chunks, index * workspace->chunk_floats}, chunk, workspace->dim,
                workspace->values);
}

size_t state_floats(size_t dim) {
    return width_for(dim) * pitch_for(width_for(dim));
}
