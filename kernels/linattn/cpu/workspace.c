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

static struct matrix carve(struct carver *carver, size_t rows, size_t columns) {
    struct matrix matrix = {.rows = rows, .columns = columns, .pitch = pitch_for(columns)};
    matrix.at = carver->block ? carver->block + carver->used : NULL;
    carver->used += rows * matrix.pitch;
    return matrix;
}

static struct matrix carve_triangle(struct carver *carver) {
    struct matrix matrix = carve(carver, CHUNK, CHUNK);
    matrix.lower = true;
    return matrix;
}

static void carve_chunk(struct carver *carver, struct chunk *chunk, size_t width) {
    struct matrix *by_token[] = {&chunk->query,    &chunk->key,   &chunk->update, &chunk->eraser,
                                 &chunk->residual, &chunk->decay, &chunk->growth};
    chunk->whole_decay = carve(carver, 1, width).at;
    chunk->scores = carve_triangle(carver);
    chunk->overlaps = carve_triangle(carver);
    for (size_t i = 0; i < sizeof by_token / sizeof *by_token; i++)
        *by_token[i] = carve(carver, CHUNK, width);
    chunk->state_transposed = carve(carver, width, width);
}

static struct workspace carve_workspace(struct carver *carver, size_t dim) {
    size_t width = width_for(dim);
    struct workspace work = {.width = width};
    struct matrix *by_token[] = {&work.output,   &work.d_update, &work.d_value,
                                 &work.d_query,  &work.d_key,    &work.d_carried_key,
                                 &work.d_eraser, &work.d_gate,   &work.carried_key};
    work.state = carve(carver, width, width);
    work.transposed = carve(carver, width, CHUNK);
    work.bias = carve(carver, 1, width).at;
    for (size_t i = 0; i < sizeof by_token / sizeof *by_token; i++)
        *by_token[i] = carve(carver, CHUNK, width);
    work.running_dg = carve(carver, 1, width).at;
    work.d_state = carve(carver, width, width);
    work.d_state_transposed = carve(carver, width, width);
    work.d_scores = carve_triangle(carver);
    work.d_overlaps = carve_triangle(carver);

    struct carver measure = {0};
    carve_chunk(&measure, &(struct chunk){0}, width);
    work.chunk_floats = measure.used;
    work.chunks = carve(carver, 0, 0).at;
    return work;
}

size_t workspace_floats(size_t dim, size_t backward_tokens) {
    /* Under the strongest decay every token is a chunk. Otherwise most of this is never touched. */
    size_t chunks = backward_tokens < SEGMENT ? backward_tokens : SEGMENT;
    struct carver measure = {0};
    size_t chunk_floats = carve_workspace(&measure, dim).chunk_floats;
    return measure.used + (chunks ? chunks : 1) * chunk_floats;
}

struct workspace workspace_in(float *scratch, size_t dim) {
    return carve_workspace(&(struct carver){.block = scratch}, dim);
}

void workspace_chunk(struct chunk *chunk, const struct workspace *workspace, size_t index) {
    carve_chunk(&(struct carver){workspace->chunks, index * workspace->chunk_floats}, chunk,
                workspace->width);
}

size_t state_floats(size_t dim) {
    return width_for(dim) * pitch_for(width_for(dim));
}
