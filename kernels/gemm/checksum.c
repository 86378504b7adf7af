#include "gemm/checksum.h"

#include <math.h>

#include "base/hash.h"

#define TF32_ROUNDOFF 0x1p-10 /* it may be truncated */

/* Hopper's tensor cores add 32 FP8 products at a time to a sum of about 14 bits, and truncate it. Those
 * errors all point towards zero, so they grow with K and not with its root. */
#define FP8_LOSS_PER_TERM (0x1p-13 / 32)

/* One rounding's standard deviation is under half of its roundoff, so this is over ten of them. */
#define ROUNDOFFS_ALLOWED 5

/* `squares` adds up the squares of the sum's terms. Its root is the size that rounding errors scale with. */
struct sum {
    double real, imaginary, squares;
};

struct matrix {
    const void *packed;
    enum format format;
    int rows, columns; /* of op(matrix) */
    bool transposed;
};

/* sums = weights' op(matrix), for one matrix of the batch. `line` has room for a stored column. */
static void weigh(struct sum *sums, const struct sum *weights, const struct matrix *matrix, size_t index,
                  size_t parts, double *line) {
    size_t length = (size_t)(matrix->transposed ? matrix->columns : matrix->rows);
    size_t lines = (size_t)(matrix->transposed ? matrix->rows : matrix->columns);
    for (int column = 0; column < matrix->columns; column++)
        sums[column] = (struct sum){0};
    for (size_t j = 0; j < lines; j++) {
        format_read(matrix->format, line, matrix->packed, (index * lines + j) * length * parts,
                    length * parts);
        for (size_t i = 0; i < length; i++) {
            const struct sum weight = weights[matrix->transposed ? j : i];
            struct sum *sum = &sums[matrix->transposed ? i : j];
            double real = line[i * parts], imaginary = parts > 1 ? line[i * parts + 1] : 0;
            sum->real += weight.real * real - weight.imaginary * imaginary;
            sum->imaginary += weight.real * imaginary + weight.imaginary * real;
            sum->squares += weight.squares * (real * real + imaginary * imaginary);
        }
    }
}

/* Whole numbers keep an integer product's check exact, and none is so small that it hides a row. */
static void draw_weights(struct sum *weights, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t bits = hash_mix((uint64_t)i + 1);
        double weight = (double)(32 + (bits & 31)) * (bits & 32 ? -1 : 1);
        weights[i] = (struct sum){.real = weight, .squares = weight * weight};
    }
}

static double tolerance_of(const struct product *product) {
    const struct arithmetic *arithmetic = &product->arithmetic;
    double of_sums =
        facts_of(arithmetic->sum).roundoff * sqrt((double)product->k * (double)parts_of(product));
    double of_this_check = facts_of(FORMAT_FP64).roundoff * sqrt((double)product->m + product->k);
    double of_truncation = arithmetic->input == FORMAT_FP8 ? FP8_LOSS_PER_TERM * product->k : 0;
    return of_truncation +
           ROUNDOFFS_ALLOWED * (of_sums + of_this_check + facts_of(arithmetic->output).roundoff +
                                (arithmetic->tf32 ? TF32_ROUNDOFF : 0));
}

/* An output of zeros has errors of about a half, and none reaches 1. */
bool checksum_can_judge(const struct product *product) {
    return tolerance_of(product) < 0.5;
}

static double error_of(const struct sum *found, const struct sum *expected) {
    double distance = hypot(found->real - expected->real, found->imaginary - expected->imaginary);
    double size = sqrt(expected->squares) + hypot(expected->real, expected->imaginary);
    return isnan(distance) ? INFINITY : distance / fmax(size, 1e-30);
}

static size_t longest_side(const struct product *product) {
    return (size_t)fmax(product->m, fmax(product->n, product->k));
}

double checksum_bytes(const struct product *product) {
    return (double)longest_side(product) * (4 * sizeof(struct sum) + 2 * sizeof(double));
}

void checksum_verify(const struct product *product, const struct operands *operands,
                     struct verdict *verdict) {
    const struct arithmetic *arithmetic = &product->arithmetic;
    const struct matrix a = {operands->a, arithmetic->input, product->m, product->k, product->transpose_a};
    const struct matrix b = {operands->b, arithmetic->input, product->k, product->n, product->transpose_b};
    const struct matrix c = {operands->c, arithmetic->output, product->m, product->n, false};
    size_t side = longest_side(product), parts = parts_of(product), wrong = 0, first_wrong = 0;
    struct sum *weights = ARENA_ARRAY(verdict->arena, struct sum, 4 * side);
    struct sum *of_a = weights + side, *expected = of_a + side, *found = expected + side;
    double *line = ARENA_ARRAY(verdict->arena, double, 2 * side), tolerance = tolerance_of(product);
    size_t columns = (size_t)product->n;
    draw_weights(weights, product->m);
    for (size_t index = 0; index < (size_t)product->batch; index++) {
        weigh(of_a, weights, &a, index, parts, line);
        weigh(expected, of_a, &b, index, parts, line);
        weigh(found, weights, &c, index, parts, line);
        for (size_t column = 0; column < columns; column++) {
            double error = error_of(&found[column], &expected[column]);
            verdict->worst_error = fmax(verdict->worst_error, error);
            if (error > tolerance && wrong++ == 0)
                first_wrong = index * columns + column;
        }
    }
    if (wrong)
        LIST_PUSH(verdict->arena, &verdict->faults,
                  arena_printf(verdict->arena,
                               "c has %zu wrong column%s, from column %zu of matrix %zu; the worst error is "
                               "%.3g (tolerance %.3g)",
                               wrong, plural(wrong), first_wrong % columns, first_wrong / columns,
                               verdict->worst_error, tolerance));
}
