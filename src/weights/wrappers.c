// Initialisers that change what another one draws: its signs, or its scale.
#include "base/memory.h"
#include "weights/pi.h"
#include "weights/recipe.h"
#include "weights/weights.h"

static mere_status mark_strides(const mere_signs_options *given, size_t count, mere_drawing *draw,
                                bool *negated) {
    const mere_matrix *listed = mere_spec_held(given->strides, "values");
    const size_t length = listed ? listed->rows * listed->cols : 1;
    mere_matrix *strides = NULL;
    MERE_TRY(mere_draw_list(given->strides, length, draw, &strides));
    mere_status status = MERE_OK;
    for (size_t s = 0, passed = 0; status == MERE_OK && passed < count; s++) {
        const double stride = strides->values[s % length];
        if (stride < 1 || stride != floor(stride)) {
            status =
                mere_fail(MERE_EINVAL, "\"strides\" must be whole and at least 1, not %g", stride);
        } else if ((passed += (size_t)fmin(stride, (double)count + 1)) <= count) {
            negated[passed - 1] = true;
        }
    }
    mere_matrix_free(strides);
    return status;
}

static mere_status mark_negated(const mere_signs_options *given, size_t count, mere_drawing *draw,
                                bool *negated) {
    if (given->pattern == MERE_SIGNS_REGULAR) {
        return mark_strides(given, count, draw, negated);
    }
    if (given->pattern == MERE_SIGNS_PI) {
        return mere_odd_digits_of_pi(given->start, count, negated);
    }
    for (size_t e = 0; e < count; e++) {
        negated[e] = mere_random_unit(&draw->random) >= given->positive;
    }
    return MERE_OK;
}

static mere_status draw_signs(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                              mere_matrix **matrix) {
    const mere_signs_options *given = spec->options;
    MERE_TRY(mere_draw_dense(given->weight, rows, cols, draw, matrix));
    bool *negated = mere_alloc(rows * cols, sizeof *negated);
    const mere_status status =
        negated ? mark_negated(given, rows * cols, draw, negated) : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < rows; i++) {
        for (size_t j = 0; j < cols; j++) {
            (*matrix)->values[i * cols + j] *= 1 - 2 * negated[j * rows + i];
        }
    }
    free(negated);
    return status;
}

static const char *const patterns[] = {"random", "regular", "pi", NULL};

static mere_status check_signs(const mere_spec *spec) {
    static const char *const own_option[] = {"positive", "strides", "start"};
    const size_t pattern = ((const mere_signs_options *)spec->options)->pattern;
    for (size_t p = 0; p < MERE_LENGTH(own_option); p++) {
        if (p != pattern && mere_spec_has(spec, own_option[p])) {
            return mere_fail(MERE_EINVAL, "signs: \"%s\" needs the \"pattern\" %s", own_option[p],
                             patterns[p]);
        }
    }
    return MERE_OK;
}

static mere_spec *two(void) {
    return mere_constant(2);
}

static const mere_option signs_options[] = {
    {MERE_OPTION(signs, weight, MERE_WEIGHTS), .fallback_spec = mere_one_tenth,
     .help = "the weights before some are negated"},
    {MERE_OPTION(signs, pattern, MERE_CHOICE), .choices = patterns,
     .help = "which are negated, counting down the columns"},
    {MERE_OPTION(signs, positive, MERE_REAL), .fallback = 0.5, MERE_SHARE,
     .help = "random: the chance of keeping the sign"},
    {MERE_OPTION(signs, strides, MERE_WEIGHTS), .fallback_spec = two, .min = 1, .max = INFINITY,
     .help = "regular: the steps from one negated weight to the next, used in turn"},
    {MERE_OPTION(signs, start, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_MOST_PI_DIGITS,
     .help = "pi: the first decimal place; an odd digit negates"},
    {0},
};
const mere_weights_ops mere_signs_ops = {MERE_INITIALISER(
    signs, .check = check_signs, .help = "one size with a pattern of signs (Rodan and Tino 2011)")};

static mere_status adjust_columns(const mere_spec *amounts, bool add, mere_drawing *draw,
                                  mere_matrix *matrix) {
    mere_matrix *list = NULL;
    MERE_TRY(mere_draw_list(amounts, matrix->cols, draw, &list));
    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            const double amount = list->values[mere_column_of(matrix, i, k)];
            matrix->values[k] = add ? matrix->values[k] + amount : matrix->values[k] * amount;
        }
    }
    mere_matrix_free(list);
    return MERE_OK;
}

static mere_status draw_scaled(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                               mere_matrix **matrix) {
    const mere_scaled_options *given = spec->options;
    mere_matrix *shared = NULL;
    MERE_TRY(mere_weights_draw(given->weights, rows, cols, mere_random_bits(&draw->random),
                               draw->progress, &shared));
    *matrix = mere_matrix_copy(mere_matrix_view(shared));
    mere_matrix_free(shared);
    MERE_TRY(*matrix ? MERE_OK : MERE_ENOMEM);
    if (given->columns) {
        MERE_TRY(adjust_columns(given->columns, false, draw, *matrix));
    }
    return given->offsets ? adjust_columns(given->offsets, true, draw, *matrix) : MERE_OK;
}

static const mere_option scaled_options[] = {
    {MERE_OPTION(scaled, weights, MERE_WEIGHTS), .required = true,
     .help = "an initialiser or an array"},
    {MERE_OPTION(scaled, columns, MERE_WEIGHTS), .optional = true,
     .help = "a factor for each column; 1 if absent"},
    {MERE_OPTION(scaled, offsets, MERE_WEIGHTS), .optional = true,
     .help = "then added to each column's stored entries; 0 if absent"},
    {MERE_OPTIONAL_RADIUS(scaled)},
    {0},
};
const mere_weights_ops mere_scaled_ops = {
    MERE_INITIALISER(scaled, .help = "other weights, scaled by column or to a spectral radius")};
