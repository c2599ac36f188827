#include "support/fitting.h"

const double *readout_values(const mere_model *model, const char *name) {
    mere_array array;
    assert_ok(mere_model_weights(model, mere_model_about(model).layer_count - 1, name, &array));
    return array.values;
}

void assert_same_readout(const mere_model *got, const mere_model *wanted, double tolerance) {
    const mere_model_info info = mere_model_about(wanted);
    assert_all_close(readout_values(got, "weights"), readout_values(wanted, "weights"),
                     info.outputs * info.features, tolerance);
    assert_all_close(readout_values(got, "bias"), readout_values(wanted, "bias"), info.outputs,
                     tolerance);
}

double *henon_series(size_t rows, double noise_size) {
    double *values = noise(rows, 11);
    double x = 0.6;
    double before = 0.1;
    for (size_t t = 0; t < rows; t++) {
        const double next = 1 - 1.4 * x * x + 0.3 * before;
        before = x;
        x = next;
        values[t] = x + noise_size * values[t];
    }
    return values;
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)context;
    (void)stage;
    (void)fraction;
    return false;
}

const mere_progress cancelling = {refuse, NULL};
