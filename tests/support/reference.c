#include "support/reference.h"

#include "support/models.h"

#include <stdio.h>

mere_spec *with_array(mere_spec *layer, const char *option, vectors *file, const char *path) {
    assert_ok(mere_spec_set_spec(layer, option, vectors_weights(file, path)));
    return layer;
}

mere_spec *reference_cell(const char *type, vectors *file, const char *suffix) {
    static const char *const names[][2] = {
        {"weights", "W"}, {"input_weights", "Win"}, {"bias", "bias"}, {"initial_state", "x0"}};
    mere_spec *cell = mere_spec_new(type);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[32];
        snprintf(path, sizeof path, "%s%s", names[i][1], suffix);
        if (i == 0) {
            assert_ok(mere_spec_set_count(cell, "neurons", vectors_array(file, path).rows));
        }
        if (vectors_has(file, path)) {
            with_array(cell, names[i][0], file, path);
        }
    }
    return cell;
}

static void check_copies(const mere_model *model, size_t count, vectors *file, const char *path,
                         double tolerance) {
    const mere_array inputs = vectors_array(file, "inputs");
    const size_t each = inputs.rows * mere_model_about(model).outputs;
    assert_int_equal(mere_model_about(model).outputs, vectors_array(file, path).cols);
    mere_series *series = calloc(count, sizeof *series);
    assert_that(series);
    for (size_t s = 0; s < count; s++) {
        series[s] = (mere_series){inputs.rows, inputs.values, NULL};
    }
    double *got = zeros(count * each);
    assert_ok(mere_run_batch(model, series, count, NULL, got));
    for (size_t s = 0; s < count; s++) {
        assert_matches(got + s * each, file, path, tolerance);
    }
    free(got);
    free(series);
}

void assert_layer_matches(mere_spec *layer, vectors *file, const char *path) {
    const size_t inputs = vectors_array(file, "inputs").cols;
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
            mere_model *model = built(mere_network(.layers = mere_list(mere_spec_copy(layer)),
                                                   .inputs = inputs, .precision = precision));
            for (size_t count = 1; count <= 64; count *= 4) {
                check_copies(model, count, file, path, precision == MERE_F64 ? 1e-12 : 1e-4);
            }
            mere_model_free(model);
        }
    }
    mere_spec_free(layer);
}

double *applied(mere_spec *layer, size_t rows, size_t width, const double *inputs) {
    double *out = NULL;
    size_t out_width = 0;
    assert_ok(mere_apply(layer, rows, width, inputs, &out, &out_width));
    return out;
}
