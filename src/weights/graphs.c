#include "weights/graphs.h"
#include "weights/weights.h"

#include "base/memory.h"

enum { USUAL_DEGREE = 10, PEAK_BYTES_AN_EDGE = 32 };
static const double usual_radius = 0.9;
static const double usual_ei_ratio = 0.8;

mere_status mere_check_graph(const mere_spec *spec) {
    const mere_graph_options *given = spec->options;
    if (given->excitatory_first && !given->dale) {
        return mere_fail(MERE_EINVAL, "%s: \"excitatory_first\" needs \"dale\"", spec->kind->name);
    }
    if (given->approximate &&
        (given->dale || mere_spec_has(spec, "ei_ratio") || given->inhibition != 1)) {
        return mere_fail(MERE_EINVAL,
                         "%s: \"approximate\" holds only for balanced, independent signs",
                         spec->kind->name);
    }
    MERE_TRY(mere_refuse_both(spec, "density", "degree"));
    return mere_refuse_both(spec, "radius", "scale");
}

mere_status mere_graph_degree(const mere_spec *spec, size_t neurons, size_t places,
                              double *degree) {
    const mere_graph_options *given = spec->options;
    if (given->degree > places) {
        return mere_fail(MERE_EINVAL,
                         "\"degree\" is %zu, but a neuron can have only %zu connections",
                         given->degree, places);
    }
    const size_t whole = given->degree ? given->degree : mere_min(USUAL_DEGREE, places);
    *degree = mere_spec_has(spec, "density") ? given->density * (double)places : (double)whole;
    return mere_require_memory(PEAK_BYTES_AN_EDGE * *degree * (double)neurons, "sparse weights");
}

double mere_least_entries(const mere_spec *spec, double rows, double cols) {
    if (spec->kind->check != mere_check_graph) {
        return spec->kind != &mere_array_kind && ((const mere_weights_ops *)spec->kind)->dense
                   ? rows * cols
                   : 0;
    }
    const mere_graph_options *given = spec->options;
    const double degree = given->degree ? (double)given->degree : USUAL_DEGREE;
    return mere_spec_has(spec, "density") ? given->density * rows * cols
                                          : degree * fmin(rows, cols);
}

static void choose_signs(const mere_graph_options *given, double ei_ratio, uint64_t seed,
                         mere_matrix *matrix) {
    const double excitatory = round(ei_ratio * (double)matrix->cols);
    const size_t entries = mere_matrix_entries(matrix);
    for (size_t k = 0; k < entries; k++) {
        const size_t owner = given->dale ? matrix->columns[k] : k;
        const bool positive = given->excitatory_first
                                  ? (double)owner < excitatory
                                  : mere_unit_from(mere_seed_at(seed, owner)) < ei_ratio;
        matrix->values[k] = copysign(matrix->values[k], (double)positive - 0.5);
    }
}

// Independent entries of mean 0 have eigenvalues in a disc as wide as the rows' typical length.
static mere_status scale_by_circular_law(mere_matrix *matrix, double radius) {
    const size_t entries = mere_matrix_entries(matrix);
    double squares = 0;
    for (size_t k = 0; k < entries; k++) {
        squares += matrix->values[k] * matrix->values[k];
    }
    if (squares == 0) {
        return mere_fail(MERE_EINVAL, "weights that are all 0 cannot be given a \"radius\"");
    }
    mere_scale_entries(matrix, radius / sqrt(squares / (double)matrix->rows));
    return MERE_OK;
}

mere_status mere_weigh_graph(const mere_spec *spec, mere_drawing *draw, mere_matrix *matrix) {
    if (!matrix) {
        return MERE_ENOMEM;
    }
    const mere_graph_options *given = spec->options;
    const size_t entries = mere_matrix_entries(matrix);
    mere_matrix *drawn = NULL;
    MERE_TRY(mere_draw_list(given->entries, entries, draw, &drawn));
    for (size_t k = 0; k < entries; k++) {
        matrix->values[k] = given->scale * drawn->values[k];
    }
    mere_matrix_free(drawn);

    const bool has_ratio = mere_spec_has(spec, "ei_ratio");
    if (has_ratio || given->dale) {
        choose_signs(given, has_ratio ? given->ei_ratio : usual_ei_ratio,
                     mere_random_bits(&draw->random), matrix);
    }
    for (size_t k = 0; given->inhibition != 1 && k < entries; k++) {
        matrix->values[k] *= matrix->values[k] < 0 ? given->inhibition : 1;
    }

    const bool asked = mere_spec_has(spec, "radius");
    const bool sized = mere_spec_has(spec, "scale") || mere_spec_has(spec, "entries");
    if (!asked && (sized || matrix->rows != matrix->cols)) {
        return MERE_OK;
    }
    const double radius = asked ? given->radius : usual_radius;
    return given->approximate ? scale_by_circular_law(matrix, radius)
                              : mere_scale_to_radius(matrix, radius, given->allow_acyclic || !asked,
                                                     draw->progress);
}
