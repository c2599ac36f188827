// Local learning rules for the recurrent weights (Babinec and Pospíchal 2007; Yusoff 2016;
// Morales 2021).
#include "layers/cells/plastic.h"

static const char *const rules[] = {"oja", "anti_oja", "hebbian", "anti_hebbian", "bcm", NULL};

static const mere_option options[] = {
    MERE_CELL_OPTIONS(local_plasticity),
    MERE_LEAK_OPTION(local_plasticity),
    {MERE_OPTION(local_plasticity, rule, MERE_CHOICE), .choices = rules,
     .help = "how the potentials at both ends of a weight change it"},
    {MERE_OPTION(local_plasticity, theta, MERE_REAL), .help = "the threshold of the bcm rule"},
    {MERE_OPTION(local_plasticity, normalise, MERE_FLAG),
     .help = "scale each neuron's incoming weights to length 1 after each step"},
    MERE_LEARNING_OPTIONS(local_plasticity, 1e-6),
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_local_plasticity_options *given = spec->options;
    if (given->theta != 0 && given->rule != MERE_BCM) {
        return mere_fail(MERE_EINVAL, "local_plasticity: \"theta\" belongs to the bcm rule, not %s",
                         rules[given->rule]);
    }
    return mere_cell_check(spec);
}

static void list_stages(const mere_layer *layer, mere_cell *cell) {
    mere_plastic_add_stages(layer, cell, MERE_FROM_STATE, NULL, NULL);
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_stages, packed, multiply_adds);
}

// Every rule turns a weight w into keep w + push p, where both factors belong to its row.
typedef struct {
    double keep, push;
} change;

static change change_for(const mere_local_plasticity_options *given, double q) {
    const bool anti = given->rule == MERE_ANTI_OJA || given->rule == MERE_ANTI_HEBBIAN;
    const bool oja = given->rule == MERE_OJA || given->rule == MERE_ANTI_OJA;
    const double push = (anti ? -q : q) * given->learning_rate;
    return (change){oja ? 1 - push * q : 1,
                    given->rule == MERE_BCM ? push * (q - given->theta) : push};
}

// Returns the row's sum of squares. `columns` is NULL for a dense row.
static inline double change_row(double *restrict w, const uint32_t *columns, size_t count,
                                const double *p, change by) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t k = 0; k < count; k++) {
        const double changed = by.keep * w[k] + by.push * p[columns ? columns[k] : k];
        w[k] = w[k] != 0 ? changed : 0;
        squares += w[k] * w[k];
    }
    return squares;
}

static double learn(const mere_layer *layer, const mere_activity *activity, mere_matrix *weights,
                    double *bias) {
    (void)bias;
    const mere_local_plasticity_options *given = layer->options;
    double total = 0;
    for (size_t i = 0; i < weights->rows; i++) {
        const size_t first = mere_row_start(weights, i);
        const size_t count = mere_row_start(weights, i + 1) - first;
        const change by = change_for(given, activity->potentials[i]);
        double *w = weights->values + first;
        const double squares =
            weights->starts ? change_row(w, weights->columns + first, count, activity->earlier, by)
                            : change_row(w, NULL, count, activity->earlier, by);
        if (given->normalise && squares > 0) {
            const double scale = 1 / sqrt(squares);
            for (size_t k = 0; k < count; k++) {
                w[k] *= scale;
            }
        }
        total += squares;
    }
    return sqrt(total);
}

static const mere_plastic_rule rule = {0, "weights", NULL, learn};

static mere_status adapt(mere_layer *layer, const mere_block *block) {
    return mere_plastic_adapt(layer, block, &rule);
}

const mere_layer_ops mere_local_plasticity_ops = {
    .kind = {MERE_KIND(local_plasticity, MERE_FAMILY_LAYER, options), .check = check,
             .help = "a cell whose recurrent weights learn by Oja's, Hebb's or the BCM rule"},
    .build = mere_plastic_build,
    .pack = pack,
    .adapt = adapt,
    .epochs = mere_plastic_epochs,
    MERE_CELL_SLOTS,
};
